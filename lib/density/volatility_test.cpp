#include "tickfit/density/volatility_test.hpp"

#include "density/grid_placement.hpp"

namespace tickfit {
namespace {

constexpr std::int32_t run_steps = 16;
constexpr double quanta_per_move = 256;
constexpr double largest_size = 4 * quanta_per_move;
/// The variance of a size is taken to be at least this times its squared mean.
constexpr double least_relative_variance = 0.25;

std::uint64_t oldest_step_of(const sample_ring& ring) noexcept {
  return ring.head() - std::min(ring.size(), volatility_test::longest_span) + 1;
}

}  // namespace

inline std::int16_t volatility_test::size_of(const sample_ring& ring, std::uint64_t step) const noexcept {
  const double* const before = ring.values(step - 1);
  const double size = std::min(std::abs(before[1] - before[0]) * quanta_per_unit_, largest_size);
  constexpr double nearly_one = 1 - 0x1p-20;  // rounds up, so that only a zero step has size zero
  return static_cast<std::int16_t>(*ring.runs(step) > 0 ? size + nearly_one : 0);
}

inline void volatility_test::add_earlier(std::uint64_t step) noexcept {
  const std::int32_t size = kept(step);
  earlier_sum_ += size;
  zeros_ += std::int32_t{size == 0};
  newest_run_ += size - (earlier_steps_ >= run_steps ? kept(step - run_steps) : 0);
  ++earlier_steps_;
  if (earlier_steps_ < run_steps) return;
  if (earlier_steps_ == run_steps) oldest_run_ = newest_run_;
  runs_sum_ += newest_run_;
  runs_squares_ += std::int64_t{newest_run_} * newest_run_;
}

inline void volatility_test::drop_oldest(const sample_ring& ring) noexcept {
  const std::int32_t size = size_of(ring, oldest_step_);
  earlier_sum_ -= size;
  zeros_ -= std::int32_t{size == 0};
  --earlier_steps_;
  runs_sum_ -= oldest_run_;
  runs_squares_ -= std::int64_t{oldest_run_} * oldest_run_;
  oldest_run_ += size_of(ring, oldest_step_ + run_steps) - size;
  ++oldest_step_;
}

void volatility_test::advance(const sample_ring& ring) noexcept {
  if (ring.head() < min_samples) return;
  if (ring.head() >= next_review_ && renew_unit(ring)) {
    rebuild(ring);
    return;
  }
  const std::uint64_t newest = ring.head() - 1;
  kept(newest) = size_of(ring, newest);
  recent_sum_ += kept(newest) - kept(newest - recent_steps);
  add_earlier(newest - recent_steps);
  if (oldest_step_ < oldest_step_of(ring)) drop_oldest(ring);
}

bool volatility_test::renew_unit(const sample_ring& ring) noexcept {
  constexpr std::size_t reviews_per_window = 4;
  const bool first = earlier_steps_ == 0;
  next_review_ = ring.head() + (quanta_per_unit_ == 0 ? block_size : ring.size() / reviews_per_window);
  const double typical = window_picks::typical_move_of(ring);
  if (typical == 0) return first;
  const double wanted = quanta_per_move / std::max(typical, least_scale);
  if (wanted < unit_tolerance * quanta_per_unit_ && quanta_per_unit_ < unit_tolerance * wanted) return false;
  quanta_per_unit_ = wanted;
  return true;
}

void volatility_test::rebuild(const sample_ring& ring) noexcept {
  earlier_steps_ = zeros_ = recent_sum_ = earlier_sum_ = newest_run_ = 0;
  runs_sum_ = runs_squares_ = 0;
  oldest_step_ = oldest_step_of(ring);
  for (std::uint64_t step = oldest_step_; step < ring.head(); ++step) {
    kept(step) = size_of(ring, step);
    if (step < ring.head() - recent_steps) {
      add_earlier(step);
    } else {
      recent_sum_ += kept(step);
    }
  }
}

double volatility_test::ratio() const noexcept {
  return earlier_sum_ > 0 ? static_cast<double>(recent_sum_) * earlier_steps_ / (double{recent_steps} * earlier_sum_)
                          : 0;
}

double volatility_test::statistic(double of_interest) const noexcept {
  // By the least variance, the statistic is at most this times |√ratio - 1|, or |ratio - 1| / (√ratio + 1).
  constexpr double steepest = 32;
  static_assert(steepest * steepest == 4 * recent_steps / least_relative_variance);
  const double recent_weight = static_cast<double>(recent_sum_) * earlier_steps_;
  const double earlier_weight = double{recent_steps} * earlier_sum_;
  const double least_root_sum = 2 - of_interest / steepest;  // √ratio + 1, for any ratio of interest that is near 1
  if (earlier_sum_ == 0 ||
      steepest * std::abs(recent_weight - earlier_weight) < of_interest * least_root_sum * earlier_weight)
    return 0;

  const double recent = recent_sum_ / double{recent_steps};
  const double earlier = static_cast<double>(earlier_sum_) / earlier_steps_;
  const double runs = earlier_steps_ - run_steps + 1;
  const double mean_run = static_cast<double>(runs_sum_) / runs;
  const double variance = std::max((static_cast<double>(runs_squares_) / runs - mean_run * mean_run) / run_steps,
                                   least_relative_variance * earlier * earlier);
  return 2 * (std::sqrt(recent * earlier) - earlier) /
         std::sqrt(variance * (1.0 / recent_steps + 1.0 / earlier_steps_));
}

}  // namespace tickfit
