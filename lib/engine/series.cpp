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

series::series(std::string name, std::size_t index, const series_settings& settings, std::size_t legs)
    : sampler_(settings),
      aligner_(legs > 1 ? std::make_unique<leg_aligner>(settings, legs, settings.max_gap) : nullptr),
      needs_positive_(takes_logarithm(settings.transform)), settings_(&settings), transform_(settings, legs),
      name_(std::move(name)), index_(index),
      solve_offset_(settings.stagger ? static_cast<std::int64_t>(stable_hash(name_) % settings.every) : 0) {
  if (settings.window) fits_.emplace(settings, *settings.window, legs);
}

void series::take(const price_sample& prices, estimate_sink& sink) {
  sample_marks marks = prices.marks;
  const std::span<const double> sample = transform_.apply(prices.prices, marks);
  if (sample.empty()) return;
  marks.after_gap = std::exchange(gap_pending_, false);
  as_of_ = prices.time;
  ++samples_;
  if (fits_) {
    fits_->push(sample, marks);
    if (solve_due(prices.time)) solve(*fits_, sink);
    return;
  }
  if (all_marks_.size() == max_window) {
    throw std::length_error(name_ + " has more than " + std::to_string(max_window) +
                            " samples, the most that one window holds; use a longer step");
  }
  all_samples_.insert(all_samples_.end(), sample.begin(), sample.end());
  all_marks_.push_back(marks);
}

bool series::solve_due(timestamp sample_time) const noexcept {
  const std::int64_t step = settings_->step ? sample_time.time_since_epoch() / *settings_->step : samples_;
  return !closing_ && (step - solve_offset_) % static_cast<std::int64_t>(settings_->every) == 0;
}

void series::solve(fit_set& fits, estimate_sink& sink) {
  sink.take({name_, index_, ++solves_, known_, as_of_, settings_->time_unit(), fits.solve(closing_)});
}

void series::finish(estimate_sink& sink) {
  const auto emit = [&](const price_sample& sample) { take(sample, sink); };
  if (aligner_) {
    aligner_->finish(emit);
  } else {
    sampler_.finish(emit);
  }
  if (samples_ == 0) return;
  if (fits_) {
    solve(*fits_, sink);
    return;
  }
  fit_set whole(*settings_, std::max(all_marks_.size(), min_samples), all_samples_.size() / all_marks_.size());
  whole.load(all_samples_, all_marks_);
  solve(whole, sink);
}

}  // namespace tickfit
