#pragma once
#include "tickfit/runner/runner.hpp"

namespace tickfit {

/// Where the live service and its parts read the time: this machine's clocks, unless a simulation overrides them.
class live_clock {
public:
  virtual ~live_clock() = default;

  /// It may be set, and so jump either way.
  [[nodiscard]] virtual timestamp wall() const noexcept { return std::chrono::system_clock::now(); }
  /// It never goes back. The series' threads read it too.
  [[nodiscard]] virtual steady_time steady() const noexcept { return std::chrono::steady_clock::now(); }
};

[[nodiscard]] inline double seconds_in(duration length) noexcept {
  return std::chrono::duration<double>(length).count();
}

}  // namespace tickfit
