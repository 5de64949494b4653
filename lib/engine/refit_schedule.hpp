#pragma once

#include "tickfit/core/tick.hpp"
#include "tickfit/window/sample_ring.hpp"

namespace tickfit {

/// Which of a series' solves refit what the others hold: those at multiples of a count of samples, and those after a
/// change that makes a held fit wrong. It reads no estimate, so it is the same whichever solves are skipped.
class refit_schedule {
public:
  /// Notes a solve that falls due, and returns whether it is a refit. `interval` is in samples.
  [[nodiscard]] bool see_solve(const sample_ring& ring, std::size_t interval, timestamp as_of) noexcept;
  /// The next solve is a refit.
  void expire() noexcept { stands_ = false; }

  /// Whether there is a refit that later solves may hold.
  [[nodiscard]] bool stands() const noexcept { return stands_; }
  /// The time of the newest sample at the last refit.
  [[nodiscard]] timestamp fitted() const noexcept { return fitted_; }

  void exchange_state(state_archive& archive);

private:
  bool stands_ = false;
  std::uint64_t due_ = 0;  // in samples so far
  outcome window_;         // how it was assessed at the last refit
  timestamp fitted_;
};

}  // namespace tickfit
