#pragma once

#include "daemon/live/publisher.hpp"

namespace tickfit {

/// Tells by the wall clock which symbols have fallen silent, and raises their alerts. A symbol is stale after
/// `stale_after`, or after ten of its usual silences if that is longer, so that a thin one does not flap. A spread or
/// group is stale while any of its legs is.
class symbol_health {
public:
  /// All three must outlive it.
  symbol_health(const symbol_table& symbols, const live_settings& settings, publisher& alerts)
      : symbols_(&symbols), settings_(&settings), alerts_(&alerts) {}

  void saw(std::span<const tick> ticks) {
    const std::size_t known = symbols_->names().size();
    if (ticked_.size() < known) ticked_.resize(known);
    for (const tick& each : ticks) {
      if (each.symbol < known && each.has_price()) ticked_[each.symbol] = 1;
    }
  }
  /// Call it several times a second. Returns the symbols that are due to be retired.
  [[nodiscard]] std::vector<symbol_id> check();
  /// Call it when the spreads or groups have changed.
  void check_composites();
  /// The time since the last check counts towards no silence.
  void skip_interval() noexcept { checked_ = steady::now(); }
  /// Ends the alert of a symbol that is going.
  void forget(symbol_id id, std::string_view name);
  void describe(daemon_status& status) const;

  // Both as of the last check.
  [[nodiscard]] bool is_stale(symbol_id id) const noexcept { return id < states_.size() && states_[id].stale; }
  [[nodiscard]] duration silence_of(symbol_id id) const noexcept {
    return id < states_.size() ? states_[id].silence : duration{};
  }

private:
  using steady = std::chrono::steady_clock;
  struct state {
    bool stale = false;
    bool heard = false;  // on a feed, since the start
    duration silence{};
    duration usual_silence{};
  };

  void announce(std::span<const symbol_id> ids, bool stale);
  [[nodiscard]] std::string some_of(std::span<const symbol_id> ids) const;

  const symbol_table* symbols_;
  const live_settings* settings_;
  publisher* alerts_;
  std::vector<std::uint8_t> ticked_;  // since the last check
  std::vector<state> states_;
  std::set<std::string> stale_composites_;
  steady::time_point checked_ = steady::now();
};

}  // namespace tickfit
