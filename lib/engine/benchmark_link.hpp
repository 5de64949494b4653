#pragma once
#include "tickfit/engine/settings.hpp"
#include "tickfit/volatility/comovement.hpp"
#include "tickfit/volatility/volatility_forecaster.hpp"

namespace tickfit {

class state_archive;

/// Pairs a series' moves with those of its benchmark. The benchmark is read at the time of the series' own last tick,
/// and only once the series has gone on, so the order of the two within one time does not matter.
class benchmark_link {
public:
  explicit benchmark_link(const series_settings& settings) noexcept;

  /// `index` is the benchmark's price, with its splits undone.
  void see_benchmark(timestamp time, double index) noexcept;
  /// The moves so far are those up to the series' last tick, and it has another at `time`.
  void see_tick(timestamp time) noexcept;
  void see_move(const volatility_forecaster::last_move& made, duration step) noexcept;
  /// Forgets the times, so that earlier ones may follow.
  void rewind() noexcept;

  [[nodiscard]] const comovement& moves() const noexcept { return moves_; }

  void exchange_state(state_archive& archive);

private:
  struct reading {
    timestamp time = timestamp::min();
    double index = 0;
  };

  void pair_up() noexcept;

  comovement moves_;
  duration lead_;  // that the benchmark's ticks may have over the series'
  std::size_t patience_;
  reading latest_;
  reading aligned_;  // with the series' last tick
  reading paired_;   // where the unpaired moves begin
  timestamp own_time_ = timestamp::min();
  duration step_{};
  double move_ = 0;  // these three are of the unpaired samples
  std::size_t steps_ = 0;
  bool is_broken_ = false;
};

}  // namespace tickfit
