#pragma once
#include "tickfit/core/tick.hpp"

#include <functional>
#include <vector>

namespace tickfit {

/// Exact, by nearest rank. All are zero if `count` is.
struct percentiles {
  std::size_t count = 0;
  duration p50{}, p90{}, p99{}, p999{}, max{};

  [[nodiscard]] static percentiles of(std::vector<duration> delays);
};

/// What came of sending ticks at one rate.
struct trial {
  percentiles latency;        ///< from when a tick was due to be sent until its answer arrived
  percentiles send_lateness;  ///< the sender's own part of that
  duration backlog{};         ///< the least delay near the end: small only if sender and target both kept up
  std::uint64_t lost_ticks = 0;
  std::uint64_t lost_answers = 0;  ///< published, but never received
  std::uint64_t shed = 0;
  std::vector<std::uint16_t> answers;  ///< how many each tick got

  [[nodiscard]] bool complete() const noexcept { return lost_ticks + lost_answers + shed == 0; }
  [[nodiscard]] bool sustained() const noexcept {
    return complete() && latency.count > 0 && backlog < std::chrono::milliseconds{20};
  }
};

/// The highest rate that `sustains`, to within 9%, given the outcome at `first`. It tries none above `most`,
/// and gives 0 if a sixty-fourth of `first` fails too.
[[nodiscard]] double highest_rate(double first, bool first_sustained, double most,
                                  const std::function<bool(double)>& sustains);

}  // namespace tickfit
