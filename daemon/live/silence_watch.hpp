#pragma once
#include "tickfit/core/tick.hpp"

#include <span>
#include <string>
#include <vector>

namespace tickfit {

/// Tells by the wall clock which symbols have fallen silent. A symbol is stale after `stale_after`, or
/// after ten of its usual silences if that is longer, so that a thin one does not flap.
class silence_watch {
public:
  using steady = std::chrono::steady_clock;

  struct changes {
    std::vector<symbol_id> gone_stale;
    std::vector<symbol_id> live_again;
    std::vector<symbol_id> idle;  ///< for `retire_after`
  };

  /// Symbols from `size` on are stand-ins.
  void saw(std::span<const tick> ticks, std::size_t size) {
    if (ticked_.size() < size) ticked_.resize(size);
    for (const tick& each : ticks) {
      if (each.symbol < size) ticked_[each.symbol] = 1;
    }
  }

  /// Call it several times a second. `names` are the symbols now known, with an empty one for a free number.
  [[nodiscard]] changes check(std::span<const std::string> names, duration stale_after, duration retire_after);
  /// Takes the time since the last check off every silence.
  void excuse() noexcept;

  void forget(symbol_id id) noexcept {
    if (id < states_.size()) states_[id] = {};
    if (id < ticked_.size()) ticked_[id] = 0;
  }

  [[nodiscard]] bool is_stale(symbol_id id) const noexcept { return id < states_.size() && states_[id].stale; }

private:
  struct state {
    bool stale = false;
    duration silence{};
    duration usual_silence{};
  };

  std::vector<std::uint8_t> ticked_;  // since the last check
  std::vector<state> states_;
  steady::time_point checked_ = steady::now();
};

}  // namespace tickfit
