#pragma once
#include "adapters/settings/keys.hpp"

namespace tickfit {

/// What an input suggests for the settings that the user leaves out.
struct input_traits {
  bool bars = false;
  duration median_gap{};      ///< between a symbol's ticks
  duration shortest_gap{};    ///< equal to the median if the ticks are evenly spaced
  bool daily = false;         ///< some input has daily ticks
  bool weekends = false;      ///< a fair share of the first ticks fall on Saturdays and Sundays
  duration session_length{};  ///< the median time that a trading day covers; zero unless intraday ticks show a night
  bool timed = true;          ///< if not, the rows have been stamped a second apart
};

/// Throws a usage_error that names any impossible setting.
[[nodiscard]] series_settings resolve_series(const setting_list& config, const input_traits& suggested = {});

/// The flags that give these settings whatever the input, but for trading hours.
[[nodiscard]] std::string as_flags(const series_settings& settings);

/// Reads "NAME: FIT.PARAMETER > ON until OFF", or refuses it.
[[nodiscard]] alert_rule resolve_rule(const setting& text);

[[nodiscard]] std::size_t default_window(const series_settings& settings) noexcept;

/// The fits that `key` lists, checked and without repeats.
[[nodiscard]] std::vector<std::string> resolve_fits(const setting_list& config, const key_spec& key);

/// How many trading days a window comes to, if its clock stops overnight.
[[nodiscard]] std::optional<double> sessions_in_window(const series_settings& settings, const input_traits& input);

/// Makes the settings resolve as they would for that input, also when a journal has stored them.
void pin_traits(setting_list& config, const input_traits& input);

}  // namespace tickfit
