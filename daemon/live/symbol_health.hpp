#pragma once

#include "adapters/journal/checkpoint_file.hpp"
#include "daemon/live/publisher.hpp"

namespace tickfit {

/// Tells by the wall clock which symbols have had no tick that was used, and raises their alerts. A symbol is stale
/// after `stale_after`, or after ten of its usual silences if that is longer, so that a thin one does not flap. A
/// spread or group is stale while any of its legs is.
class symbol_health {
public:
  /// All four must outlive it.
  symbol_health(engine& estimator, const live_settings& settings, publisher& alerts, const live_clock& clock)
      : engine_(&estimator), symbols_(&estimator.symbols()), settings_(&settings), alerts_(&alerts), clock_(&clock) {}

  /// Call it after a warm-up, whose ticks count for nothing. The symbols go on with the silences that they had.
  /// `was_fed` if a feed gave any of the warm-up's ticks.
  void begin(std::span<const stored_silence> silences, bool was_fed);
  [[nodiscard]] std::vector<stored_silence> silences() const;

  void saw(std::span<const tick> ticks) {
    const std::size_t known = symbols_->names().size();
    if (ticked_.size() < known) ticked_.resize(known);
    for (const tick& each : ticks) {
      if (each.symbol < known && each.has_price()) ticked_[each.symbol] = 1;
    }
  }
  /// Call it several times a second. `feeds_have_news` since the last call. Returns the symbols that are due to be
  /// retired, if any `may_retire` now.
  [[nodiscard]] std::vector<symbol_id> check(bool feeds_have_news, bool may_retire);
  /// Call it when the spreads or groups have changed.
  void check_composites();
  /// The time since the last check counts towards no silence.
  void skip_interval() noexcept { checked_ = clock_->steady(); }
  /// Ends the alert of a symbol that is going.
  void forget(symbol_id id, std::string_view name);
  void describe(daemon_status& status) const;

  /// When the leg that has been silent longest last ticked, by the wall clock. A history is as old as its own times.
  [[nodiscard]] timestamp last_arrival(const solve_record& solve) const;

  // These three are as of the last check.
  /// Whether any tick was used within `stale_after`.
  [[nodiscard]] bool ticks_are_used() const noexcept { return any_used_ && unused_ < settings_->stale_after; }
  [[nodiscard]] bool is_stale(symbol_id id) const noexcept { return id < states_.size() && states_[id].stale; }
  [[nodiscard]] duration silence_of(symbol_id id) const noexcept {
    return id < states_.size() ? states_[id].silence : duration{};
  }

private:
  struct state {
    bool stale = false;
    bool heard = false;  // on a feed, since the start
    duration silence{};
    duration usual_silence{};
  };

  /// How far the engine has got with a symbol's ticks.
  struct progress {
    std::uint64_t used = 0;
    std::optional<timestamp> held;
    timestamp newest;
    steady_time newest_since;
  };

  /// Whether, since the last call, one of the symbol's ticks came and was used, or is held for the next to confirm.
  /// Ticks whose time has stood still for two steps make no sample, and so count as unused.
  [[nodiscard]] bool take_progress(symbol_id id);
  [[nodiscard]] duration patience_with(const state& symbol) const noexcept;
  /// For how long a stale symbol has been so, which after a restart may be long. Zero for any other.
  [[nodiscard]] duration stale_for(symbol_id id) const noexcept;
  void announce(std::span<const symbol_id> ids, bool stale);
  [[nodiscard]] std::string some_of(std::span<const symbol_id> ids) const;

  engine* engine_;
  const symbol_table* symbols_;
  const live_settings* settings_;
  publisher* alerts_;
  const live_clock* clock_;
  std::vector<std::uint8_t> ticked_;  // since the last check
  std::vector<state> states_;
  std::vector<progress> progress_;
  std::set<std::string> stale_composites_;
  steady_time checked_;
  bool was_fed_ = false;
  bool any_used_ = false;
  bool any_unused_ = false;  // since the last that was used
  duration unused_{};        // since a tick was used, or else since the first came
};

}  // namespace tickfit
