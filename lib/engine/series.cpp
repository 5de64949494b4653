#include "engine/series.hpp"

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

}  // namespace

series::series(std::string name, std::size_t index, std::shared_ptr<const series_settings> settings,
               const composite_settings* legs)
    : sampler_(*settings), needs_positive_(takes_logarithm(settings->transform)), settings_(std::move(settings)),
      legs_(legs), transform_(*settings_, legs), times_(settings_->step, settings_->window),
      alerts_(*settings_, legs != nullptr ? legs->dimension() : 1), dimension_(legs != nullptr ? legs->dimension() : 1),
      name_(std::move(name)), index_(index),
      solve_offset_(settings_->stagger ? static_cast<std::int64_t>(stable_hash(name_) % settings_->every) : 0) {
  if (legs != nullptr)
    aligner_ = std::make_unique<leg_aligner>(*settings_, legs->legs.size(), legs->max_age.value_or(settings_->max_gap));
  if (dimension_ > 1) group_legs_ = legs->legs;
  if (settings_->hours)
    hours_ = std::make_unique<trading_hours>(
        trading_hours{session_filter(*settings_->hours), session_filter(*settings_->hours)});
  if (const std::optional<std::size_t> window = settings_->window) fits_.emplace(*settings_, *window, dimension_);
}

bool series::is_made_as(const series_settings& settings, const composite_settings* legs) const {
  return legs != nullptr && legs_ != nullptr ? *legs == *legs_ : legs == legs_ && settings == *settings_;
}

void series::rewind() noexcept {
  sampler_ = price_sampler(*settings_);
  if (aligner_) aligner_->clear();
  known_ = timestamp::min();
  rewound_ = true;
  none_due_before_ = INT64_MIN;
}

void series::take(const price_sample& prices, estimate_sink& sink) {
  sample_marks marks = prices.marks;
  if (hours_ && !hours_->samples.admits(prices, marks)) return;
  marks.after_break = std::exchange(rewound_, false) || marks.after_break;
  const std::span<const double> sample = transform_.apply(prices.prices, marks);
  // A step with no sample is still solved while a hedge ratio warms up, so that the series is not silent.
  if (sample.empty() && !transform_.awaits_ratios()) return;
  as_of_ = prices.time;
  ++steps_;
  marks.after_gap = !sample.empty() && std::exchange(gap_pending_, false);
  if (!sample.empty()) times_.push(prices.time);
  if (!fits_) {
    if (!sample.empty()) keep(sample, marks);
    return;
  }
  if (!sample.empty()) fits_->push(sample, marks);
  if (closing_) return;
  const alert_watch::occasion now{name_, known_, &sink};
  if (!sample.empty()) alerts_.see_sample(fits_->ring(), now);
  if (!solve_due(prices.time)) return;
  alerts_.see_solve(sink.wants(++solves_) ? solve(*fits_, {}, sink) : fits_->solve({}, alerts_.needed_fits()), now);
}

void series::keep(std::span<const double> sample, sample_marks marks) {
  if (all_marks_.size() == max_window) {
    throw std::length_error(name_ + " has more than " + std::to_string(max_window) +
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

solve_result series::result_of(std::span<const estimate> estimates) const noexcept {
  return {name_,       index_,          solves_, known_, as_of_, settings_->time_unit(), estimates, transform_.hedge(),
          group_legs_, settings_.get(), &times_};
}

std::span<const estimate> series::solve(fit_set& fits, flag_set extra, estimate_sink& sink) {
  const std::span<const estimate> estimates = fits.solve(extra);
  sink.take(result_of(estimates));
  return estimates;
}

void series::describe(estimate_sink& sink) {
  if (fits_) sink.described(result_of(fits_->unsolved()));
}

void series::restate(estimate_sink& sink) {
  if (fits_ && steps_ > 0) solve(*fits_, flag_set{flag::restored}, sink);
  alerts_.restate({name_, known_, &sink});
}

void series::finish(estimate_sink& sink) {
  const auto emit = [&](const price_sample& sample) { take(sample, sink); };
  if (aligner_) {
    aligner_->finish(emit);
  } else {
    sampler_.finish(emit);
  }
  if (steps_ == 0) return;
  ++solves_;
  if (fits_) {
    solve(*fits_, flag_set{flag::closing}, sink);
    return;
  }
  fit_set whole(*settings_, std::max(all_marks_.size(), min_samples), dimension_);
  whole.load(all_samples_, all_marks_);
  solve(whole, flag_set{flag::closing}, sink);
}

void series_task::run(estimate_sink& sink) const {
  switch (what) {
  case action::tick: target->push(leg, time, price, known, sink); break;
  case action::mark_gap: target->mark_gap(); break;
  case action::rewind: target->rewind(); break;
  case action::restate: target->restate(sink); break;
  case action::describe: target->describe(sink); break;
  case action::begin_closing: target->begin_closing(); break;
  case action::finish: target->finish(sink); break;
  case action::retire:
    const std::unique_ptr<series> gone(target);
    gone->end_alerts(sink);
    sink.retired(gone->name(), gone->index());
  }
}

}  // namespace tickfit
