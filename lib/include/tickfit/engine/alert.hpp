#pragma once
#include "tickfit/core/tick.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace tickfit {

/// Turns on when a parameter passes one level, and off when it is back past another, or absent.
struct alert_rule {
  std::string name;  ///< 1 to 64 letters, digits, '_' and '-'
  std::string fit;
  std::string parameter;
  bool above = true;      ///< on above `on` and off at or below `off`; else the reverse
  bool absolute = false;  ///< the parameter's size is compared
  double on = 0;
  double off = 0;
  bool operator==(const alert_rule&) const = default;
};

inline constexpr std::size_t max_alert_rules = 64;

/// The last two are a daemon's, since they go by the wall clock.
enum class alert_kind : std::uint8_t { reversion, volatility, thin, possible_split, clock_jump, rule, stale, feed };

/// The word that messages use, for all but a `rule`, which has its own name.
[[nodiscard]] std::string_view name(alert_kind kind) noexcept;

/// Why an alert ended.
enum class alert_reason : std::uint8_t {
  crossed,   ///< what it watches came back
  no_value,  ///< that can no longer be measured
  retired,   ///< its series is gone
};

[[nodiscard]] std::string_view name(alert_reason reason) noexcept;

/// A condition that has just begun or ended. It is valid only during the call that gets it.
struct alert {
  std::string_view series;
  alert_kind kind = alert_kind::reversion;
  bool on = false;
  timestamp time;  ///< when it became knowable
  /// The fit's score; recent moves over earlier ones; the share of steps that are zero; a split's
  /// likeliest ratio; or the rule's parameter.
  std::optional<double> value = std::nullopt;
  const alert_rule* rule = nullptr;
  alert_reason reason = alert_reason::crossed;  ///< if it is not on
  std::string_view symbol = {};                 ///< of a possible split, with its date
  std::chrono::sys_days date = {};
  bool restored = false;  ///< it was already on, and is restated

  [[nodiscard]] std::string_view name() const noexcept { return rule != nullptr ? rule->name : tickfit::name(kind); }
};

}  // namespace tickfit
