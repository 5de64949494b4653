#pragma once
#include "engine/volatility_stage.hpp"
#include "tickfit/engine/estimate.hpp"
#include "tickfit/engine/snapshot.hpp"

#include <bitset>

namespace tickfit {

class fit_set;

/// The engine's last stage: which of one series' alerts are on. It tells a sink of each change.
class alert_watch {
public:
  /// Where and when a change is told.
  struct occasion {
    std::string_view series;
    timestamp time;
    estimate_sink* sink;
  };

  /// Throws std::invalid_argument if a rule cannot be met.
  static void check(const series_settings& settings, std::size_t dimension);

  /// `series` must outlive it.
  explicit alert_watch(const series_info& series);

  void see_sample(const volatility_stage& volatility, const occasion& now);
  /// Of the estimates, it reads only those of `needed_fits`.
  void see_solve(std::span<const estimate> estimates, const occasion& now);
  /// What the latest of those estimates makes of a level.
  [[nodiscard]] std::optional<double> z_of(std::span<const estimate> estimates, double level) const;
  void see_mark(const mark& present, const occasion& now);
  /// Each is told, also while the alert is on. `symbol` must outlive it.
  void suspect_split(std::string_view symbol, std::chrono::sys_days date, double ratio, const occasion& now);
  void see_faults(bool has_suspects, bool has_clock_jump, const occasion& now);
  /// A bit for each place among the series' fits.
  [[nodiscard]] std::uint32_t needed_fits() const noexcept { return needed_fits_; }
  /// Whether no alert but that of reversion reads an estimate, and no mark does.
  [[nodiscard]] bool reads_only_verdict() const noexcept { return reads_only_verdict_; }
  /// A test that is cheaper than a refit. True only if that would change no alert.
  [[nodiscard]] bool rules_out_change(fit_set& fits) const noexcept;
  /// Tells again of each alert that is on, with the time at which it began if that is known.
  void restate(const occasion& now) const;
  /// Turns them off, because the series is going. Those that a `successor` with these settings has too are left to it.
  void end(const occasion& now, const series_settings* successor = nullptr);
  /// Turns all off in silence.
  void forget() noexcept { on_.reset(); }

  [[nodiscard]] std::vector<stored_series::standing_alert> standing() const;
  /// Turns on, in silence, those of these that it has.
  void resume(std::span<const stored_series::standing_alert> alerts);
  /// When that alert began, for saving and loading. Null if it has no such alert.
  [[nodiscard]] std::optional<timestamp>* beginning_of(std::string_view alert);

private:
  static constexpr std::size_t first_rule = static_cast<std::size_t>(alert_kind::rule);

  /// The place of an alert, if series with these settings have it.
  [[nodiscard]] static std::optional<std::size_t> find(const series_settings& settings, std::string_view alert);
  void test_reversion(const estimate& fitted, const occasion& now);
  [[nodiscard]] bool is_on(alert_kind kind) const { return on_[static_cast<std::size_t>(kind)]; }
  void set(alert_kind kind, bool on, std::optional<double> value, const occasion& now) {
    set(static_cast<std::size_t>(kind), on, value, now);
  }
  void test_rule(std::size_t index, std::optional<double> value, const occasion& now);
  void set(std::size_t place, bool on, std::optional<double> value, const occasion& now);
  [[nodiscard]] alert describe(std::size_t place, const occasion& now) const;

  std::bitset<first_rule + max_alert_rules> on_;  // the built-in kinds, then the rules
  std::uint32_t needed_fits_ = 0;
  std::optional<std::size_t> reversion_fit_;
  std::size_t score_place_ = 0;  // these two are among that fit's parameters
  std::size_t p_value_place_ = 0;
  std::optional<std::size_t> mark_fit_;
  std::string_view split_symbol_;
  std::chrono::sys_days split_date_;
  bool retiring_ = false;
  bool reads_only_verdict_ = false;
  const series_info* series_;
  const series_settings* settings_;
  std::vector<std::optional<double>> values_;    // when each last changed
  std::vector<std::optional<timestamp>> times_;  // of those changes
};

}  // namespace tickfit
