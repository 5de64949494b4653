#pragma once
#include "tickfit/core/symbol_table.hpp"
#include "tickfit/engine/alert.hpp"
#include "tickfit/engine/calendar.hpp"
#include "tickfit/fits/fit.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tickfit {

/// How prices become samples. Returns are differences of logarithms.
enum class transform : std::uint8_t { level, log, log_return, absolute_return, velocity };

[[nodiscard]] inline bool takes_logarithm(transform kind) noexcept {
  return kind == transform::log || kind == transform::log_return || kind == transform::absolute_return;
}

[[nodiscard]] inline bool takes_differences(transform kind) noexcept {
  return kind != transform::level && kind != transform::log;
}

/// The step that gives one sample for each trading day.
inline constexpr duration session_step = std::chrono::days{1};
inline constexpr duration longest_step = std::chrono::hours{24 * 31};
inline constexpr std::size_t longest_max_gap = 4096;
inline constexpr std::size_t max_legs = 64;
inline constexpr std::size_t max_hedged_legs = 8;

struct series_settings {
  std::vector<std::string> fits = default_fits();
  fit_options options;
  formula_compiler compile_formula = nullptr;  ///< the `drift` fit needs one; the library has no parser

  /// The sampling clock. Empty makes each tick a sample, and `session_step` each trading day.
  std::optional<duration> step = std::chrono::seconds{1};
  /// The length of one step, and the name of the unit that it is given in. On a clock the unit "step" stands for the
  /// second, and with sessions for the day.
  double dt = 1;
  std::string unit = "step";
  /// In samples. Empty keeps every sample, and solves once, at `finish`.
  std::optional<std::size_t> window = 3600;
  std::size_t every = 30;      ///< steps between solves
  bool every_session = false;  ///< solve at the end of each trading day instead
  /// On bars: the samples between refits. The solves in between hold a spread's ratios and the fits that `hold`.
  std::size_t refit = 1;
  /// The least time between marks. Empty for none.
  std::optional<duration> mark = std::nullopt;
  bool stagger = false;  ///< offset each series' solves by an amount that its name fixes
  tickfit::transform transform = transform::level;
  bool bars = false;
  std::size_t max_gap = 64;  ///< the longest silence, in steps, that is not a break
  /// Outside its sessions there are no samples, and each begins with a break. Null for all hours.
  shared_calendar hours;
  /// The days of a market that has no `hours`. Null for those of UTC.
  shared_calendar days;

  bool reversion_alert = true;   ///< from the first fit that gives a verdict
  bool volatility_alert = true;  ///< and `thin`; not for groups
  std::vector<alert_rule> alert_rules;

  /// The length of a step in the unit that rates are given in.
  [[nodiscard]] double step_length() const noexcept {
    return step && !by_session() && unit == "step" ? std::chrono::duration<double>(*step).count() : dt;
  }
  [[nodiscard]] std::string_view time_unit() const noexcept {
    if (!step || unit != "step") return unit;
    return by_session() ? "day" : "s";
  }
  [[nodiscard]] bool by_session() const noexcept { return step == session_step; }
  [[nodiscard]] const trading_calendar& calendar() const noexcept { return hours ? *hours : days ? *days : utc_days(); }
  /// The symbol that beta is taken to; empty if there is none.
  [[nodiscard]] std::string_view benchmark() const;
  [[nodiscard]] fit_context context(std::size_t samples, std::size_t dimension) const noexcept;

  /// Those that cost work, for a run whose alerts nobody reads. No estimate changes.
  void turn_alerts_off() noexcept {
    reversion_alert = false;
    volatility_alert = false;
    alert_rules.clear();
  }
  /// Throws std::invalid_argument, naming the setting, if no series of that dimension can have these.
  void check(std::size_t dimension = 1) const;
  bool operator==(const series_settings&) const = default;
};

/// Settings for the symbols that a name or a glob picks out.
struct symbol_rule {
  std::string pattern;
  series_settings settings;
  bool operator==(const symbol_rule&) const = default;
};

enum class composite : std::uint8_t {
  group,          ///< the legs as a vector
  spread,         ///< their weighted sum; of their logarithms, under a transform that takes those
  hedged_spread,  ///< the first leg less the others, in estimated ratios
};

/// A series of several symbols, sampled on one clock.
struct composite_settings {
  std::string name;
  std::vector<std::string> legs;
  series_settings settings;
  composite kind = composite::group;
  std::vector<double> weights = {};  ///< of a `spread`, one for each leg
  /// The samples behind the ratios in which a `hedged_spread` is held, for its forecasts and its returns.
  std::size_t hedge_window = 3600;
  /// For how many steps after its own a leg's price may be used; `max_gap` if empty.
  std::optional<std::size_t> max_age = std::nullopt;

  [[nodiscard]] std::size_t dimension() const noexcept { return kind == composite::group ? legs.size() : 1; }
  /// Throws std::invalid_argument, naming the series, if it cannot be made.
  void check() const;
  bool operator==(const composite_settings&) const = default;
};

inline constexpr std::size_t default_max_symbols = 10'000;

struct engine_settings {
  /// Each symbol that matches one of these globs gets a series when it first appears, ...
  std::vector<std::string> symbols{"*"};
  /// ... with the settings of the rule that names it, else of the first that matches, else the defaults.
  std::vector<symbol_rule> rules;
  series_settings defaults;
  std::vector<composite_settings> composites;
  std::size_t max_symbols = default_max_symbols;

  [[nodiscard]] const series_settings& settings_for(std::string_view symbol) const noexcept;
  [[nodiscard]] symbol_choice chosen_symbols() const;
  /// Throws std::invalid_argument if no engine can have these.
  void check() const;
  bool operator==(const engine_settings&) const = default;
};

}  // namespace tickfit
