#include "diffusion/print_filter.hpp"

#include "numeric/order_statistics.hpp"

#include <array>

namespace tickfit {

void print_filter::restart(const sample_ring& ring) noexcept {
  *this = {};
  next_ = ring.first();
}

double print_filter::median_move_ahead(const sample_ring& ring) const noexcept {
  const double* const values = ring.values(next_);
  std::array<double, longest_run> moves;
  std::size_t count = 0;
  for (std::size_t step = 0; step < longest_run; ++step) {
    moves[count] = std::abs(values[step + 1] - values[step]);
    count += std::size_t{moves[count] > 0};
  }
  return count > 0 ? select_rank(std::span{moves}.first(count), (count - 1) / 2) : 0;
}

[[gnu::noinline]] print_filter::ruling print_filter::judge(const sample_ring& ring) noexcept {
  constexpr double mean_over_median = 1.2;
  constexpr double leap_in_moves = 12;
  constexpr std::size_t shortest_run = 3;
  const std::size_t ahead = std::min<std::uint64_t>(ring.head() - next_ - 1, longest_run);
  const double* const values = ring.values(next_);
  const double move = std::abs(values[0] - last_);
  if (usual_move_ == 0) {
    if (ahead < longest_run) return ruling::wait;
    const double median = median_move_ahead(ring);
    usual_move_ = median > 0 ? mean_over_median * median : move;
    if (move <= limit()) return ruling::accept;
  }
  for (std::size_t step = 1; step <= ahead && !pending_.after_break; ++step) {
    if (ring.marks(next_ + step).after_break) break;
    // The true price has wandered on meanwhile. A jump that reverts does so by ordinary moves.
    const double distance = std::abs(values[step] - last_);
    const double wandered = std::max(move / 4, limit() * std::sqrt(1 + static_cast<double>(step - 1) / 4));
    const double leap_back = std::abs(values[step - 1] - last_) - distance;
    if (distance > wandered || leap_back < distance || leap_back < std::min(move / 2, 2 * limit())) continue;
    print_end_ = next_ + step;
    if (step >= shortest_run) run_end_ = print_end_;
    next_ = print_end_ - 1;
    return ruling::skip;
  }
  if (ahead < longest_run) return ruling::wait;
  if (move > leap_in_moves * median_move_ahead(ring)) pending_.leap = values[0] - last_;
  return ruling::accept;
}

}  // namespace tickfit
