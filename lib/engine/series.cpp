#include "engine/series.hpp"

#include "tickfit/engine/scheduler.hpp"

#include <cmath>
#include <stdexcept>
#include <utility>

namespace tickfit {
namespace {

constexpr duration shortest_night = std::chrono::hours{4};

struct deaf_sink final : estimate_sink {
  void take(const solve_result& /*solve*/) override {}
  [[nodiscard]] bool wants(std::uint64_t /*seq*/) override { return false; }
};

std::unique_ptr<series_errand> errand_of(const series_task& task) noexcept {
  return std::unique_ptr<series_errand>(std::bit_cast<series_errand*>(task.time));
}

std::size_t max_age_of(const series_info& made) noexcept {
  return made.composite != nullptr ? made.composite->max_age.value_or(made.settings->max_gap) : 0;
}

}  // namespace

series::series(std::shared_ptr<const series_info> info, estimate_sink& sink, std::unique_ptr<estimate_sink> owned_sink)
    : sampler_(*info->settings), needs_positive_(takes_logarithm(info->settings->transform)), info_(std::move(info)),
      settings_(info_->settings.get()), schedule_(*settings_, info_->name), faults_(settings_->window), sink_(&sink),
      owned_sink_(std::move(owned_sink)), transform_(*settings_, info_->composite), times_(empty_times(*settings_)),
      alerts_(*info_) {
  const std::size_t legs = info_->composite != nullptr ? info_->composite->legs.size() : 1;
  if (settings_->by_session()) {
    sessions_ = std::make_unique<session_sampler>(*settings_, legs);
  } else if (legs > 1) {
    aligner_ = std::make_unique<leg_aligner>(*settings_, legs, max_age_of(*info_));
  }
  if (settings_->hours) {
    const session_filter filter(*settings_->hours);
    hours_ = std::make_unique<trading_hours>(trading_hours{filter, filter, filter});
  }
  make_stages();
  keeps_legs_ = plain_spread::suits(*info_);
  if (const std::optional<duration> mark = settings_->mark; mark && fits_ && info_->dimension() == 1)
    marks_ = std::make_unique<mark_clock>(*mark, legs);
  plain_ = !sessions_ && !aligner_ && !marks_ && link_ == nullptr;
}

sample_times series::empty_times(const series_settings& settings) {
  return {settings.by_session() ? std::nullopt : settings.step, settings.window};
}

void series::make_stages() {
  volatility_ = volatility_stage::for_series(*info_);
  link_ = volatility_ ? volatility_->link() : nullptr;
  if (const std::optional<std::size_t> window = settings_->window)
    leave_out_unread(fits_.emplace(*info_, *window, forecasts(), transform_.facts()));
}

void series::leave_out_unread(fit_set& fits) {
  if (plain_spread::suits(*info_)) return;  // Its fits lay out the spread, which every row shows.
  for (std::size_t place = 0; place < info_->fits.size(); ++place) {
    const fit_use use = sink_->use_of(*info_, place);
    if (!use.is_read && ((alerts_.needed_fits() >> place) & 1U) == 0) fits.set_idle(place);
    if (alerts_.reads_only_verdict()) fits.limit_parameters(place, use.parameters);
  }
}

void series::push_any(std::size_t leg, timestamp time, double price, timestamp known) {
  if (const std::optional<timestamp> put_off = marks_ ? marks_->overdue(time) : std::nullopt) make_mark(*put_off);
  known_ = std::max(known_, known);
  const auto emit = [this](const price_sample& sample) { take(sample, sample.time); };
  // A bar makes its own sample, and a tick on a clock closes those before it.
  if (link_ != nullptr && !sessions_ && (settings_->bars || !settings_->step)) link_->see_tick(time);
  bool in_hours = true;
  timestamp oldest_for_mark = timestamp::min();
  if (sessions_) {
    in_hours = sessions_->push(leg, time, price);
    oldest_for_mark = sessions_->day_open(leg);
    take_sessions();
  } else {
    aligner_ ? aligner_->push(leg, time, price, emit) : sampler_.push(time, price, emit);
    if (schedule_.is_overdue(aligner_ ? aligner_->complete_until() : time)) make_due_solve();
    in_hours = !marks_ || !hours_ || hours_->marks.is_open(time);
    if (const std::optional<duration> step = settings_->step; step && marks_)
      oldest_for_mark = time - span_of(max_age_of(*info_) + 1, *step);
  }
  if (link_ != nullptr) link_->see_tick(time);
  if (marks_ && in_hours && marks_->push(leg, time, price, oldest_for_mark)) make_mark(std::max(time, known));
}

void series::push_close(std::size_t leg, std::chrono::sys_days date, double price, timestamp known) {
  if (link_ != nullptr) link_->see_tick(settings_->calendar().day_on(date).close);
  if (sessions_) {
    faults_.count_tick();
    sessions_->push_close(leg, date, price);
    take_sessions();
    return;
  }
  // Only a clock finer than a day can tell the close from its date.
  const trading_day day = settings_->calendar().day_on(date);
  const bool is_intraday = settings_->step && *settings_->step < std::chrono::days{1};
  push(leg, is_intraday ? day.close : timestamp{date}, price, std::max(known, day.end()));
}

/// A session is known at its end, however much later the tick came that closed it.
void series::take_sessions() {
  const timestamp latest = known_;
  for (price_sample sample; sessions_->next(sample);) {
    known_ = sessions_->end_of_last();
    take(sample, known_);
  }
  known_ = std::max(known_, latest);
}

void series::close_until(std::size_t leg, timestamp time) {
  const auto emit = [this](const price_sample& sample) { take(sample, sample.time); };
  const timestamp after = time + duration{1};
  if (sessions_) {
    sessions_->advance(leg, after);
    take_sessions();
    return;
  }
  known_ = std::max(known_, time);
  aligner_ ? aligner_->close_until(leg, time, emit) : sampler_.close_until(time, emit);
  if (schedule_.is_overdue(aligner_ ? aligner_->complete_until() : after)) make_due_solve();
}

void series::rewind(timestamp time) {
  sampler_ = price_sampler(*settings_);
  if (aligner_) aligner_->clear();
  if (sessions_) sessions_->clear();
  if (marks_) marks_->clear();
  if (link_ != nullptr) link_->rewind();
  schedule_.rewind();
  refits_.expire();
  known_ = time;
  break_at_ = timestamp::min();
  faults_.note_clock_jump();
  update_fault_alerts();
}

void series::take(const price_sample& prices, timestamp until) {
  if (schedule_.is_overdue(prices.time)) [[unlikely]]
    make_due_solve();
  sample_marks marks = prices.marks;
  if (hours_ && !sessions_ && !hours_->samples.admits(prices, marks)) return;
  if (at_seam_ && !crosses_seam(prices.time, marks)) [[unlikely]]
    return;
  const bool is_unrelated = until >= break_at_;
  if (is_unrelated) [[unlikely]] {
    marks.after_break = true;
    break_at_ = timestamp::max();
  }
  const bool may_be_split = faults_.see_step(until, marks.after_break);
  if (is_unrelated || may_be_split) [[unlikely]]
    refits_.expire();
  take_in_hours(prices, marks, {marks.after_break, is_unrelated, may_be_split});
}

void series::take_in_hours(const price_sample& prices, sample_marks marks, volatility_stage::sequel after) {
  // Among many live series, each of these would be missed in turn.
  if (volatility_) volatility_->prefetch();
  if (fits_) fits_->ring().prefetch_head();
  const bool has_level = !transform_.awaits_ratios();
  const std::span<const double> sample = transform_.apply(prices.prices, marks);
  last_level_ = transform_.level(prices.prices);
  if (volatility_ && has_level) volatility_->push(prices.time, last_level_, after);
  // A step with no sample is still solved while a hedge ratio warms up, so that the series is not silent.
  if (sample.empty() && !transform_.awaits_ratios() && !keeps_legs_) return;
  marks.after_night = marks.after_break && any_step_ && prices.time >= as_of_ + shortest_night;
  as_of_ = prices.time;
  any_step_ = true;
  if (!sample.empty() || keeps_legs_) keep(sample, marks);
  if (!fits_) return;
  if (schedule_.see_sample(prices.time)) {
    make_due_solve();
  } else if (schedule_.is_due_after(prices.time) && sink_->wants_prompt_solves()) [[unlikely]] {
    fits_->advance();
  }
}

[[gnu::always_inline]] inline void series::keep(std::span<const double> sample, sample_marks marks) {
  marks.after_gap = gap_pending_;
  gap_pending_ = false;
  times_.push(as_of_);
  if (faults_.count_sample()) [[unlikely]]
    update_fault_alerts();
  if (keeps_legs_) [[unlikely]] {
    keep_legs(marks);
    if (sample.empty()) return;
  }
  if (volatility_) volatility_->count_sample();
  if (fits_) {
    fits_->push(sample, marks);
    if (volatility_ && !closing_) alerts_.see_sample(*volatility_, now());
    return;
  }
  if (sink_->keeps(*info_, as_of_, sample, marks)) return;
  keep_for_the_end(all_, sample, marks);
}

void series::keep_legs(sample_marks marks) {
  const std::span<const double> levels = transform_.leg_levels();
  fits_ ? fits_->plain()->push(levels, marks) : keep_for_the_end(all_legs_, levels, marks);
}

void series::keep_for_the_end(kept_samples& kept, std::span<const double> sample, sample_marks marks) const {
  if (kept.marks.size() == max_window) {
    throw std::length_error(info_->name + " has more than " + std::to_string(max_window) +
                            " samples, the most that one window holds; use a longer step");
  }
  kept.values.insert(kept.values.end(), sample.begin(), sample.end());
  kept.marks.push_back(marks);
}

void series::make_due_solve() {
  const timestamp latest = known_;
  if (const std::optional<timestamp>& day_end = schedule_.day_end()) known_ = *day_end;
  schedule_.note_solve();
  if (fits_ && !closing_) {
    ++solves_;
    solved_as_of_ = as_of_;
    const bool is_refit = refits_.see_solve(fits_->source(), settings_->refit, as_of_);
    if (sink_->wants(solves_)) {
      solve(*fits_, {}, is_refit, fits_->active_fits());
      alerts_.see_solve(fits_->estimates(), now());
    } else {
      solve_unwanted(*fits_, is_refit);
    }
  }
  known_ = std::max(known_, latest);
}

void series::solve_unwanted(fit_set& fits, bool is_refit) {
  const std::uint32_t needed = alerts_.needed_fits();
  if (is_refit && refits_.stands() && !sink_->wants_only_closing()) {
    // The solves up to the next refit may be wanted.
    fits.solve({}, needed | (fits.holding_fits() & fits.active_fits()));
  } else if (is_refit) {
    if (needed != 0 && !sink_->wants_alerts()) return;
    if (alerts_.rules_out_change(fits)) return;
    fits.solve({}, needed);
  } else {
    const bool reads_nothing_new =
        needed == 0 || (alerts_.reads_only_verdict() && (needed & ~fits.holding_fits()) == 0);
    if (reads_nothing_new || !sink_->wants_alerts()) return;
    fits.hold({}, needed);
  }
  alerts_.see_solve(fits.estimates(), now());
}

solve_result series::result_of(fit_set& fits) const noexcept {
  solve_result result = fits.result();
  result.seq = solves_;
  result.time = known_;
  result.as_of = as_of_;
  result.fitted = as_of_;
  if (!keeps_legs_) result.hedge = transform_.hedge();
  result.times = &times_;
  result.adjustments = adjustments_;
  result.repeats = closing_ && as_of_ == told_as_of_;
  return result;
}

void series::solve(fit_set& fits, flag_set extra, bool is_refit, std::uint32_t chosen) {
  extra |= faults_.flags();
  is_refit ? fits.solve(extra, chosen) : fits.hold(extra, chosen);
  solve_result result = result_of(fits);
  if (!is_refit && (fits.holding_fits() != 0 || keeps_legs_)) result.fitted = refits_.fitted();
  sink_->take(result);
  told_as_of_ = as_of_;
}

void series::make_mark(timestamp time) {
  if (!fits_ || solves_ == 0) return;
  const std::optional<double> last = keeps_legs_ ? fits_->plain()->value_of(transform_.preview_legs(marks_->prices()))
                                                 : transform_.preview(marks_->prices());
  if (!last) return;
  mark made{info_->name, time, *last, alerts_.z_of(fits_->estimates(), *last), solved_as_of_, solves_};
  made.flags.set(flag::possible_split, faults_.has_suspects());
  sink_->marked(made);
  alerts_.see_mark(made, {info_->name, time, sink_});
}

void series::adjust(std::size_t leg, timestamp time, const linear_map& change) {
  // The samples from before are closed first, so that they are published in the prices of their time.
  if (sessions_) {
    sessions_->advance(leg, time);
    take_sessions();
    sessions_->adjust(leg, change, timestamp::max());
  } else if (aligner_) {
    aligner_->adjust(leg, change, timestamp::max());
  } else {
    close_until(leg, time - duration{1});
    sampler_.adjust(change, timestamp::max());
  }
  if (marks_) marks_->adjust(leg, change);
  restate_leg(leg, change);
}

void series::restate_leg(std::size_t leg, const linear_map& change) {
  if (keeps_legs_) {
    const linear_map of_leg = transform_.level_change(change);
    if (fits_) fits_->plain()->restate(leg, of_leg);
    for (std::size_t i = leg; i < all_legs_.values.size(); i += info_->composite->legs.size())
      all_legs_.values[i] = of_leg(all_legs_.values[i]);
  }
  const auto [of_level, of_samples] = transform_.adjust(leg, change);
  if (volatility_) volatility_->adjust(of_level);
  restate_samples(info_->dimension() > 1 ? leg : 0, of_samples, 0, UINT64_MAX);
}

void series::restate_samples(std::size_t coordinate, const linear_map& change, std::uint64_t first, std::uint64_t end) {
  ++adjustments_;
  refits_.expire();
  if (change == linear_map{} && end == UINT64_MAX) return;
  if (volatility_) volatility_->restate(change, first, end);
  if (!fits_) {
    sink_->restated(*info_, coordinate, change, first, end);
    for (std::uint64_t i = first; i < std::min<std::uint64_t>(end, all_.marks.size()); ++i) {
      double& value = all_.values[i * info_->dimension() + coordinate];
      value = change(value);
    }
    return;
  }
  fits_->restate(coordinate, change, first, end);
  if (marks_ && solves_ > 0) fits_->solve({}, alerts_.needed_fits());  // Marks need a mean in the new prices.
}

void series::suspect_split(std::uint32_t leg, timestamp time, timestamp known, std::chrono::sys_days date,
                           double ratio) {
  faults_.note_suspect(leg, time);
  const std::string& symbol = info_->composite != nullptr ? info_->composite->legs[leg] : info_->name;
  alerts_.suspect_split(symbol, date, ratio, {info_->name, known, sink_});
}

void series::confirm_split(std::uint32_t leg, timestamp time, double ratio) {
  const data_faults::suspect* const found = faults_.find_suspect(leg, time);
  if (found == nullptr) return;
  const data_faults::suspect move = *found;
  const linear_map change{1 / ratio, 0};
  const std::size_t coordinate = info_->dimension() > 1 ? leg : 0;
  if (volatility_ && move.sample != data_faults::not_yet && faults_.is_newest(*found))
    volatility_->settle_split(ratio != 1 && transform_.step_correction(change));
  if (ratio != 1 && move.sample == data_faults::not_yet) {
    if (sessions_) sessions_->adjust(leg, change, time);
    if (aligner_) aligner_->adjust(leg, change, time);
    sampler_.adjust(change, time);
    restate_leg(leg, change);
  } else if (ratio != 1) {
    // A spread's samples since then mix its legs in the wrong proportions, and stay flagged.
    const std::optional<linear_map> of_step = transform_.step_correction(change);
    if (!of_step) return;
    restate_samples(coordinate, transform_.sample_change(change), 0, move.sample);
    if (move.is_step) restate_samples(coordinate, *of_step, move.sample, move.sample + 1);
  }
  faults_.forget_suspect(leg, time);
  update_fault_alerts();
}

void series::update_fault_alerts() {
  if (volatility_ && !faults_.has_suspects()) volatility_->settle_split(false);
  alerts_.see_faults(faults_.has_suspects(), faults_.has_clock_jump(), now());
}

void series::describe() {
  if (!fits_) return;
  fits_->refresh();
  sink_->described(result_of(*fits_));
}

void series::keep_silent() noexcept {
  static deaf_sink deaf;
  if (silenced_sink_ == nullptr) silenced_sink_ = sink_;
  sink_ = &deaf;
}

void series::restate() {
  if (silenced_sink_ != nullptr) sink_ = std::exchange(silenced_sink_, nullptr);
  tasks_ = std::max<std::int64_t>(tasks_, 0);  // The tasks that were left to skip have been lost.
  if (fits_ && any_step_) {
    // Marks are held against the last solve that fell due, if there is one to go back to.
    std::string before;
    if (marks_ && solved_as_of_ != timestamp{}) state_archive::saving_to(before)(fits_);
    solve(*fits_, flag_set{flag::restored}, !refits_.stands());
    if (!before.empty()) state_archive::loading_from(before)(fits_);
  }
  alerts_.restate(now());
}

void series::finish() {
  const auto emit = [this](const price_sample& sample) { take(sample, sample.time); };
  if (sessions_) {
    sessions_->finish(known_);
    take_sessions();
  } else {
    aligner_ ? aligner_->finish(emit) : sampler_.finish(emit);
  }
  if (!any_step_) return;
  if (link_ != nullptr) link_->see_tick(latest_time);
  ++solves_;
  if (fits_) {
    solve(*fits_, flag_set{flag::closing});
    return;
  }
  fit_set whole(*info_, std::max({all_.marks.size(), all_legs_.marks.size(), min_samples}), forecasts(),
                transform_.facts());
  whole.load(all_.values, all_.marks);
  const std::size_t legs = transform_.leg_levels().size();
  for (std::size_t i = 0; i < all_legs_.marks.size(); ++i)
    whole.plain()->push(std::span{all_legs_.values}.subspan(i * legs, legs), all_legs_.marks[i]);
  solve(whole, flag_set{flag::closing});
}

series_snapshot series::hand_over(const series_settings* successor) {
  alerts_.end(now(), successor);
  series_snapshot saved = save(successor != nullptr ? extent::whole : extent::without_window);
  saved.stored.has_gone = true;
  alerts_.forget();
  return saved;
}

void series::retire() {
  alerts_.end(now());
  sink_->retired(info_->name, info_->index);
}

series_task series_task::of(series& target, series_errand errand) {
  const auto address = std::bit_cast<timestamp>(new series_errand(std::move(errand)));
  return {.target = &target, .what = action::errand, .time = address};
}

void series_task::run() const {
  if (what <= action::tick_run) [[likely]] {
    const bool is_run = what == action::tick_run;
    if (target->counts_task()) target->push(leg, time, value, is_run ? time : known);
    if (is_run) target->push_rest_of_step(date, known, value);
    return;
  }
  if (what < action::count_afresh && !target->counts_task()) [[unlikely]]
    return;
  const std::chrono::sys_days day{std::chrono::days{date}};
  switch (what) {
  case action::tick:
  case action::tick_run: break;
  case action::daily_close: target->push_close(leg, day, value, known); break;
  case action::benchmark: target->see_benchmark(time, value); break;
  case action::close_until: target->close_until(leg, time); break;
  case action::mark_gap: target->mark_gap(); break;
  case action::count_lost: target->count_lost(static_cast<std::uint32_t>(value)); break;
  case action::rewind: target->rewind(time); break;
  case action::rescale: target->adjust(leg, time, {value, 0}); break;
  case action::shift: target->adjust(leg, time, {1, value}); break;
  case action::break_at: target->break_at(time); break;
  case action::suspect_split: target->suspect_split(leg, time, known, day, value); break;
  case action::confirm_split: target->confirm_split(leg, time, value); break;
  case action::count_afresh: target->skip_tasks(0); break;
  case action::keep_silent: target->keep_silent(); break;
  case action::errand: (*errand_of(*this))(*target); break;
  case action::restate: target->restate(); break;
  case action::describe: target->describe(); break;
  case action::begin_closing: target->begin_closing(); break;
  case action::finish: target->finish(); break;
  case action::retire: std::unique_ptr<series>(target)->retire(); break;
  case action::discard: abandon(); break;
  }
}

const series_settings& series_task::settings() const noexcept {
  return *target->info().settings;
}

void series_task::abandon() const noexcept {
  if (what == action::retire || what == action::discard) delete target;
  if (what == action::errand) errand_of(*this).reset();
}

}  // namespace tickfit
