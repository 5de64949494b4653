// How a series is saved, and how it takes over from one that was.
#include "engine/series.hpp"
#include "engine/stage_recipes.hpp"
#include "tickfit/core/state_archive.hpp"

#include <cmath>

namespace tickfit {
namespace {

sample_track track_of(const sample_ring& ring, std::size_t width) {
  sample_track track{width, std::vector<double>(ring.size() * width), std::vector<sample_marks>(ring.size())};
  for (std::size_t place = 0; place < ring.size(); ++place) {
    track.marks[place] = ring.marks(ring.first() + place);
    for (std::size_t coordinate = 0; coordinate < width; ++coordinate)
      track.values[place * width + coordinate] = *ring.values(ring.first() + place, coordinate);
  }
  return track;
}

/// The track that `times` belongs to.
template <class Stored> auto& timed_track(Stored& stored) noexcept {
  return stored.legs.size() > 0 ? stored.legs : stored.samples;
}

/// Whether no step of the clock is missing between two samples.
bool follows_on(timestamp before, timestamp time, const series_settings& settings) noexcept {
  return settings.step && !settings.by_session() ? time == before + *settings.step : time >= before;
}

/// The samples of `older` from before those of `newer`, and then those.
stored_series joined_windows(const stored_series& older, stored_series newer, const series_settings& settings) {
  const auto overlap = std::ranges::lower_bound(older.times, newer.times.front());
  const auto count = static_cast<std::size_t>(overlap - older.times.begin());
  const sample_track& head = timed_track(older);
  sample_track& tail = timed_track(newer);
  if (overlap != older.times.end() && *overlap == newer.times.front()) {
    tail.marks.front() = head.marks[count];
  } else {
    tail.marks.front().after_break = !follows_on(overlap[-1], newer.times.front(), settings);
  }
  const auto prefix = [count](auto& to, const auto& from, std::size_t width) {
    to.insert(to.begin(), from.begin(), from.begin() + static_cast<std::ptrdiff_t>(count * width));
  };
  prefix(tail.values, head.values, head.width);
  prefix(tail.marks, head.marks, 1);
  prefix(newer.times, older.times, 1);
  return newer;
}

}  // namespace

void series::exchange_sampler(state_archive& archive) {
  archive(sampler_, aligner_, sessions_, gap_pending_, known_, break_at_, as_of_, any_step_, at_seam_);
  if (hours_) archive(hours_->samples, hours_->marks);
}

void series::exchange_window(state_archive& archive) {
  archive(fits_, times_, faults_, adjustments_, solved_as_of_, last_level_);
  if (volatility_) volatility_->exchange_scales(archive);
}

stored_series series::store() {
  stored_series stored{info_->name, sample_recipe(*settings_, info_->composite)};
  if (!fits_) return stored;
  stored.samples = track_of(fits_->ring(), info_->dimension());
  if (keeps_legs_) stored.legs = track_of(fits_->plain()->legs(), info_->composite->legs.size());
  stored.times = times_.newest(timed_track(stored).size());
  stored.last_level = last_level_;
  stored.weights = transform_.given_weights();
  stored.solves = solves_;
  stored.alerts = alerts_.standing();
  stored.faults = faults_.stored();
  return stored;
}

series_snapshot series::save(extent how_much) {
  series_snapshot saved{store(), {}, tasks_};
  const stage_recipes recipes(*info_);
  const auto stage = [&saved](const std::string& recipe) {
    return state_archive::saving_to(saved.stages.emplace_back(recipe).state);
  };
  state_archive of_sampler = stage(recipes.sampler);
  exchange_sampler(of_sampler);
  stage(recipes.transform)(transform_);
  stage(recipes.schedule)(schedule_);
  if (marks_) stage(recipes.marks)(marks_);
  if (volatility_) stage(recipes.forecaster)(volatility_);
  for (const stored_series::standing_alert& each : saved.stored.alerts) {
    if (auto* const began = alerts_.beginning_of(each.name)) stage(stage_recipes::alert_time(each.name))(*began);
  }
  if (how_much == extent::whole) {
    state_archive of_window = stage(recipes.window);
    exchange_window(of_window);
    stage(recipes.refits)(refits_);
  }
  return saved;
}

void series::load(const series_snapshot& saved) {
  const stage_recipes recipes(*info_);
  const auto stage = [&saved](const std::string& recipe) -> std::optional<state_archive> {
    const auto found = std::ranges::find(saved.stages, recipe, &series_snapshot::stage::recipe);
    if (found == saved.stages.end()) return std::nullopt;
    return state_archive::loading_from(found->state);
  };
  std::optional<state_archive> of_transform = stage(recipes.transform);
  std::optional<state_archive> of_forecaster = volatility_ ? stage(recipes.forecaster) : std::nullopt;
  std::optional<state_archive> of_window = stage(recipes.window);
  refits_.expire();
  if (of_window && (of_forecaster || !volatility_)) {
    exchange_window(*of_window);
    if (auto of_refits = stage(recipes.refits)) (*of_refits)(refits_);
    solves_ = saved.stored.solves;
  } else {
    refill(saved.stored, of_transform.has_value());
  }
  if (of_transform) (*of_transform)(transform_);
  if (of_forecaster) (*of_forecaster)(volatility_);
  if (auto of_sampler = stage(recipes.sampler)) exchange_sampler(*of_sampler);
  if (auto of_schedule = stage(recipes.schedule)) (*of_schedule)(schedule_);
  if (auto of_marks = stage(recipes.marks); of_marks && marks_) (*of_marks)(marks_);
  alerts_.resume(saved.stored.alerts);
  for (const stored_series::standing_alert& each : saved.stored.alerts) {
    auto* const began = alerts_.beginning_of(each.name);
    if (auto of_time = stage(stage_recipes::alert_time(each.name)); of_time && began != nullptr) (*of_time)(*began);
  }
}

void series::lengthen(const stored_series& older) {
  if (!fits_ || older.times.empty() || timed_track(older).width != timed_track_width()) return;
  const series_snapshot own = save(extent::without_window);
  const std::size_t had = own.stored.times.size();
  if (had >= fits_->ring().window() || (had > 0 && older.times.front() >= own.stored.times.front())) return;

  series_snapshot merged{had == 0 ? older : joined_windows(older, own.stored, *settings_), own.stages};
  const stage_recipes recipes(*info_);
  // A stage that has seen less than the new window does better to learn from that.
  const bool knows_less = !volatility_ || volatility_->steps() < merged.stored.times.size();
  std::erase_if(merged.stages, [&](const series_snapshot::stage& each) {
    if (each.recipe == recipes.forecaster) return knows_less || keeps_legs_;
    if (each.recipe == recipes.transform) return had == 0 || keeps_legs_;
    return each.recipe == recipes.sampler && had == 0 && known_ == timestamp::min();
  });
  fits_.reset();
  transform_ = sample_transform(*settings_, info_->composite);
  times_ = empty_times(*settings_);
  make_stages();
  load(merged);
  if (!any_step_) open_seam(merged.stored.times.back());
  if (silenced_sink_ == nullptr) restate();
}

std::size_t series::timed_track_width() const noexcept {
  return keeps_legs_ ? info_->composite->legs.size() : info_->dimension();
}

void series::refill(const stored_series& stored, bool keeps_hedge) {
  solves_ = stored.solves;
  if (!fits_ || stored.times.empty()) return;
  transform_.set_given_weights(stored.weights);
  keeps_legs_ && !keeps_hedge ? hedge_afresh(stored) : push_stored(stored, *fits_);
  faults_.resume(stored.times.size(), stored.faults);
  open_seam(stored.times.back());
}

void series::open_seam(timestamp newest) noexcept {
  as_of_ = newest;
  known_ = std::max(known_, newest);
  any_step_ = true;
  at_seam_ = true;
}

void series::push_stored(const stored_series& stored, fit_set& fits) {
  for (const timestamp time : stored.times) times_.push(time);
  for (std::size_t place = 0; place < stored.legs.size(); ++place)
    fits.plain()->push(stored.legs.at(place), stored.legs.marks[place]);
  last_level_ = stored.last_level;
  const std::vector<double> levels =
      volatility_ ? transform_.levels_behind(stored.samples.values, stored.last_level) : std::vector<double>{};
  const auto times = std::span{stored.times}.last(stored.samples.size());
  for (std::size_t place = 0; place < stored.samples.size(); ++place) {
    const sample_marks marks = stored.samples.marks[place];
    if (volatility_) {
      volatility_->push(times[place], levels[place], {.after_break = marks.after_break});
      volatility_->count_sample();
    }
    fits.push(stored.samples.at(place), marks);
  }
}

/// The value of holding the spread depends on the ratios of its time, so both are found again from the legs.
void series::hedge_afresh(const stored_series& stored) {
  const bool was_closing = closing_;
  closing_ = true;  // No solve falls due, and no alert changes.
  std::vector<double> prices(stored.legs.width);
  for (std::size_t place = 0; place < stored.legs.size(); ++place) {
    std::ranges::transform(stored.legs.at(place), prices.begin(),
                           [this](double level) { return needs_positive_ ? std::exp(level) : level; });
    const timestamp time = stored.times[place];
    gap_pending_ = stored.legs.marks[place].after_gap;
    const sample_marks marks = stored.legs.marks[place];
    take_in_hours({time, time, prices, {}}, marks, {marks.after_break});
  }
  closing_ = was_closing;
}

/// Ticks that are read again after a restart give samples that the window has already.
bool series::crosses_seam(timestamp time, sample_marks& marks) noexcept {
  if (time <= as_of_ && silenced_sink_ != nullptr) return false;
  marks.after_break = marks.after_break || !follows_on(as_of_, time, *settings_);
  at_seam_ = false;
  return true;
}

}  // namespace tickfit
