#include "tickfit/engine/calendar.hpp"

namespace tickfit {
namespace {

trading_day whole_utc_day(std::chrono::sys_days date) noexcept {
  return {date, date, date, date + std::chrono::days{1} - duration{1}};
}

class utc_calendar final : public trading_calendar {
public:
  [[nodiscard]] trading_session session_at_or_after(timestamp time) const override {
    const trading_day day = whole_utc_day(std::chrono::floor<std::chrono::days>(time));
    return {day.open, day.close};
  }
  [[nodiscard]] trading_day day_on(std::chrono::sys_days date) const override { return whole_utc_day(date); }
};

}  // namespace

std::string trading_calendar::usual_week() const {
  return std::to_string(reinterpret_cast<std::uintptr_t>(this));
}

trading_day trading_calendar::day_at_or_after(timestamp time) const {
  const trading_session session = session_at_or_after(time);
  const auto date = std::chrono::floor<std::chrono::days>(session.close);
  return {date, date, session.open, session.close};
}

trading_day trading_calendar::day_on(std::chrono::sys_days date) const {
  const trading_day next = day_at_or_after(date);
  return next.date == date ? next : whole_utc_day(date);
}

const trading_calendar& utc_days() noexcept {
  static const utc_calendar calendar;
  return calendar;
}

}  // namespace tickfit
