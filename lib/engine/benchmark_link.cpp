#include "engine/benchmark_link.hpp"

#include "tickfit/core/state_archive.hpp"

namespace tickfit {

benchmark_link::benchmark_link(const series_settings& settings) noexcept
    : lead_(std::max<duration>(settings.step.value_or(duration::zero()) / 2, std::chrono::seconds{5})),
      patience_(settings.max_gap) {}

void benchmark_link::see_benchmark(timestamp time, double index) noexcept {
  latest_ = {time, index};
  if (time <= own_time_) aligned_ = latest_;
}

void benchmark_link::see_tick(timestamp time) noexcept {
  if (time <= own_time_) return;
  if (steps_ > 0) pair_up();
  own_time_ = time;
  if (latest_.time == timestamp::min() || latest_.time - lead_ <= time) aligned_ = latest_;
}

void benchmark_link::see_move(const volatility_forecaster::last_move& made, duration step) noexcept {
  is_broken_ = is_broken_ || !made.is_step();
  move_ += made.move;
  step_ = step;
  ++steps_;
}

/// Moves wait until the benchmark has had a tick too. If it stays silent, what was known of the two goes stale.
void benchmark_link::pair_up() noexcept {
  constexpr std::size_t longest_silence = 3600;
  const bool is_fresh = aligned_.time > paired_.time;
  if (!is_fresh) {
    if (steps_ > (step_ >= session_step / 2 ? patience_ : longest_silence)) moves_ = {};
    return;
  }
  if (!is_broken_ && paired_.index > 0 && steps_ <= 2 * patience_) {
    moves_.push(move_, std::log(aligned_.index / paired_.index), step_);
    for (; steps_ > 1; --steps_) moves_.push(0, 0, step_);
  }
  paired_ = aligned_;
  move_ = 0;
  steps_ = 0;
  is_broken_ = false;
}

void benchmark_link::rewind() noexcept {
  own_time_ = timestamp::min();
  latest_ = aligned_ = paired_ = {};
}

void benchmark_link::exchange_state(state_archive& archive) {
  archive(moves_, latest_, aligned_, paired_, own_time_, step_, move_, steps_, is_broken_);
}

}  // namespace tickfit
