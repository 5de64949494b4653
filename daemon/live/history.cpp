#include "daemon/live/history.hpp"

namespace tickfit {

void drop_journalled(event& history, const std::map<std::string, timestamp>& journalled) {
  std::vector<timestamp> until;
  for (const std::string& name : *history.names) {
    const auto found = journalled.find(name);
    until.push_back(found != journalled.end() ? found->second : timestamp::min());
  }
  std::erase_if(history.ticks, [&until](const tick& each) {
    // A day whose close the journal may lack is given again; a copy does no harm.
    const duration margin = each.kind == tick_kind::daily ? std::chrono::days{2} : duration::zero();
    return each.symbol >= until.size() || (each.has_price() && each.time + margin <= until[each.symbol]);
  });
}

void reopen_today(event& history, const engine_settings& settings, timestamp now) {
  for (tick& each : history.ticks) {
    if (each.kind != tick_kind::daily || each.time < now - std::chrono::days{2}) continue;
    const trading_calendar& calendar = settings.settings_for((*history.names)[each.symbol]).calendar();
    const trading_day day = calendar.day_on(std::chrono::floor<std::chrono::days>(each.time));
    if (now < day.open || now > day.close) continue;
    each.kind = tick_kind::price;
    each.time = day.open + std::chrono::microseconds{1};  // At midnight it would still look like a daily bar.
  }
}

}  // namespace tickfit
