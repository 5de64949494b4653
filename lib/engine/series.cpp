#include "engine/series.hpp"

#include "tickfit/engine/scheduler.hpp"

#include <stdexcept>
#include <utility>

namespace tickfit {
namespace {

/// FNV-1a: unlike std::hash, it is the same in every build.
std::uint32_t stable_hash(std::string_view text) noexcept {
  constexpr std::uint32_t basis = 2166136261U;
  constexpr std::uint32_t prime = 16777619U;
  std::uint32_t hash = basis;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * prime;
  return hash;
}

struct deaf_sink final : estimate_sink {
  void take(const solve_result& /*solve*/) override {}
  [[nodiscard]] bool wants(std::uint64_t /*seq*/) override { return false; }
};

}  // namespace

series::series(std::shared_ptr<const series_info> info, estimate_sink& sink, std::unique_ptr<estimate_sink> owned_sink)
    : sampler_(*info->settings), needs_positive_(takes_logarithm(info->settings->transform)), info_(std::move(info)),
      settings_(info_->settings.get()), sink_(&sink), owned_sink_(std::move(owned_sink)),
      transform_(*settings_, info_->composite), times_(settings_->step, settings_->window), alerts_(*info_),
      solve_offset_(settings_->stagger ? static_cast<std::int64_t>(stable_hash(info_->name) % settings_->every) : 0) {
  if (const composite_settings* const legs = info_->composite)
    aligner_ = std::make_unique<leg_aligner>(*settings_, legs->legs.size(), legs->max_age.value_or(settings_->max_gap));
  if (settings_->hours)
    hours_ = std::make_unique<trading_hours>(
        trading_hours{session_filter(*settings_->hours), session_filter(*settings_->hours)});
  if (const std::optional<std::size_t> window = settings_->window) fits_.emplace(*info_, *window);
}

void series::rewind() noexcept {
  sampler_ = price_sampler(*settings_);
  if (aligner_) aligner_->clear();
  known_ = timestamp::min();
  rewound_ = true;
  none_due_before_ = INT64_MIN;
}

void series::take(const price_sample& prices) {
  sample_marks marks = prices.marks;
  if (hours_ && !hours_->samples.admits(prices, marks)) return;
  marks.after_break = marks.after_break || rewound_;
  rewound_ = false;
  const std::span<const double> sample = transform_.apply(prices.prices, marks);
  // A step with no sample is still solved while a hedge ratio warms up, so that the series is not silent.
  if (sample.empty() && !transform_.awaits_ratios()) return;
  as_of_ = prices.time;
  ++steps_;
  if (!sample.empty()) keep(sample, marks);
  if (fits_ && !closing_ && solve_due(prices.time)) make_due_solve(*fits_);
}

inline void series::keep(std::span<const double> sample, sample_marks marks) {
  marks.after_gap = gap_pending_;
  gap_pending_ = false;
  times_.push(as_of_);
  if (fits_) {
    fits_->push(sample, marks);
    if (!closing_) alerts_.see_sample(fits_->ring(), now());
    return;
  }
  if (all_marks_.size() == max_window) {
    throw std::length_error(info_->name + " has more than " + std::to_string(max_window) +
                            " samples, the most that one window holds; use a longer step");
  }
  all_samples_.insert(all_samples_.end(), sample.begin(), sample.end());
  all_marks_.push_back(marks);
}

inline bool series::solve_due(timestamp sample_time) noexcept {
  // It counts time on a clock, and else samples. Dividing is slow, so it is put off until a solve may be due.
  const std::int64_t now = settings_->step ? sample_time.time_since_epoch().count() : steps_;
  if (now < none_due_before_) return false;
  const std::int64_t unit = settings_->step.value_or(duration{1}).count();
  const auto every = static_cast<std::int64_t>(settings_->every);
  const std::int64_t past_due = ((now / unit - solve_offset_) % every + every) % every;
  none_due_before_ = now + span_of(static_cast<std::size_t>(every - past_due), duration{unit}).count();
  return past_due == 0;
}

void series::make_due_solve(fit_set& fits) {
  ++solves_;
  if (sink_->wants(solves_)) {
    solve(fits, {});
  } else {
    fits.solve({}, alerts_.needed_fits());
  }
  alerts_.see_solve(fits.estimates(), now());
}

solve_result series::result_of(const fit_set& fits) const noexcept {
  solve_result result = fits.result();
  result.seq = solves_;
  result.time = known_;
  result.as_of = as_of_;
  result.hedge = transform_.hedge();
  result.times = &times_;
  result.repeats = closing_ && as_of_ == told_as_of_;
  return result;
}

void series::solve(fit_set& fits, flag_set extra) {
  fits.solve(extra);
  sink_->take(result_of(fits));
  told_as_of_ = as_of_;
}

void series::describe() {
  if (!fits_) return;
  fits_->advance();
  sink_->described(result_of(*fits_));
}

void series::keep_silent() noexcept {
  static deaf_sink deaf;
  silenced_sink_ = sink_;
  sink_ = &deaf;
}

void series::restate() {
  if (silenced_sink_ != nullptr) sink_ = silenced_sink_;
  if (fits_ && steps_ > 0) solve(*fits_, flag_set{flag::restored});
  alerts_.restate(now());
}

void series::finish() {
  const auto emit = [this](const price_sample& sample) { take(sample); };
  if (aligner_) {
    aligner_->finish(emit);
  } else {
    sampler_.finish(emit);
  }
  if (steps_ == 0) return;
  ++solves_;
  if (fits_) {
    solve(*fits_, flag_set{flag::closing});
    return;
  }
  fit_set whole(*info_, std::max(all_marks_.size(), min_samples));
  whole.load(all_samples_, all_marks_);
  solve(whole, flag_set{flag::closing});
}

void series::retire() {
  alerts_.end(now());
  sink_->retired(info_->name, info_->index);
}

void series_task::run() const {
  switch (what) {
  case action::tick: target->push(leg, time, price, known); break;
  case action::mark_gap: target->mark_gap(); break;
  case action::rewind: target->rewind(); break;
  case action::restate: target->restate(); break;
  case action::describe: target->describe(); break;
  case action::begin_closing: target->begin_closing(); break;
  case action::finish: target->finish(); break;
  case action::retire: std::unique_ptr<series>(target)->retire(); break;
  case action::discard: abandon(); break;
  }
}

void series_task::abandon() const noexcept {
  if (what == action::retire || what == action::discard) delete target;
}

}  // namespace tickfit
