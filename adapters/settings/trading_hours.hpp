#pragma once
#include "adapters/settings/setting_list.hpp"
#include "tickfit/engine/settings.hpp"

namespace tickfit {

/// The calendar that `hours`, `days`, `holidays` and `hours_zone` describe; null if they describe none.
[[nodiscard]] std::shared_ptr<const trading_calendar> resolve_hours(const setting_list& given);

}  // namespace tickfit
