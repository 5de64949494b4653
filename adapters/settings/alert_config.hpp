#pragma once
#include "adapters/settings/setting_list.hpp"
#include "tickfit/engine/settings.hpp"

namespace tickfit {

/// Reads "NAME: FIT.PARAMETER > ON until OFF", or refuses it.
[[nodiscard]] alert_rule resolve_rule(const setting& given);

/// Sets the built-in alerts and the rules, whether or not the series has their fits.
void resolve_alerts(const setting_list& given, series_settings& settings);

/// The flags for those that differ from the defaults, each after a space.
[[nodiscard]] std::string alerts_as_flags(const series_settings& settings);

}  // namespace tickfit
