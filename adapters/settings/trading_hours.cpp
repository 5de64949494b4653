// The calendar that `hours`, `days`, `holidays` and `hours_zone` describe.
#include "adapters/settings/trading_hours.hpp"

#include "adapters/settings/keys.hpp"
#include "adapters/text/calendar_text.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/zone.hpp"

#include <array>
#include <bitset>
#include <fmt/format.h>
#include <map>

namespace tickfit {
namespace {

using namespace std::chrono_literals;
using std::chrono::sys_days;

/// From midnight of the day on which it closes; one that runs overnight opens at a negative time.
struct opening {
  duration open;
  duration close;
  bool operator==(const opening&) const = default;
};

using special_days = std::map<sys_days, std::vector<opening>>;

constexpr opening all_day{0s, 24h - 1ns};
constexpr auto weekday_names = std::to_array<std::string_view>({"mon", "tue", "wed", "thu", "fri", "sat", "sun"});
constexpr unsigned monday_to_friday = 0b11111;

/// "09:30", with seconds if it has any.
std::string wall_clock_text(duration since_midnight) {
  const std::chrono::hh_mm_ss time{std::chrono::ceil<std::chrono::seconds>(since_midnight + 24h) % 24h};
  const std::string text = fmt::format("{:02}:{:02}", time.hours().count(), time.minutes().count());
  return time.seconds() == 0s ? text : fmt::format("{}:{:02}", text, time.seconds().count());
}

class weekly_calendar final : public trading_calendar {
public:
  weekly_calendar(const std::string& zone_name, std::vector<opening> usual, std::bitset<7> weekdays,
                  special_days special)
      : zone_name_(zone_name), zone_(zone_name), usual_(std::move(usual)), weekdays_(weekdays),
        special_(std::move(special)) {}

  [[nodiscard]] trading_session session_at_or_after(timestamp time) const override {
    zone local = zone_;  // It remembers its last look-up, and series on other threads share this calendar.
    const sys_days date = day_at_or_after(time).date;
    for (const opening& each : openings_on(date)) {
      const trading_session session = session_of(date, each, local);
      if (session.close >= time) return session;
    }
    return {timestamp::max(), timestamp::max()};
  }

  [[nodiscard]] trading_day day_at_or_after(timestamp time) const override {
    zone local = zone_;
    // A session may close a day later in UTC, and each holiday can put off a weekly one by a week.
    for (sys_days date = std::chrono::floor<std::chrono::days>(time) - std::chrono::days{2}; date < latest_time;
         date += std::chrono::days{1}) {
      const std::span<const opening> openings = openings_on(date);
      if (!openings.empty() && session_of(date, openings.back(), local).close >= time) return day_of(date, local);
    }
    return {std::chrono::floor<std::chrono::days>(latest_time), latest_time, latest_time, latest_time};
  }

  [[nodiscard]] trading_day day_on(sys_days date) const override {
    zone local = zone_;
    return day_of(date, local);
  }

  [[nodiscard]] bool same_as(const trading_calendar& other) const override {
    const auto* const like = dynamic_cast<const weekly_calendar*>(&other);
    return like != nullptr && zone_name_ == like->zone_name_ && usual_ == like->usual_ &&
           weekdays_ == like->weekdays_ && special_ == like->special_;
  }

  [[nodiscard]] std::string_view zone_name() const noexcept { return zone_name_; }

  [[nodiscard]] std::string as_flags() const {
    std::string hours;
    for (const opening& each : usual_)
      hours +=
          fmt::format("{}{}-{}", hours.empty() ? "" : ",", wall_clock_text(each.open), wall_clock_text(each.close));
    std::string days;
    for (std::size_t day = 0; day < weekday_names.size(); ++day) {
      if (weekdays_[day]) days += fmt::format("{}{}", days.empty() ? " --days " : ",", weekday_names[day]);
    }
    return fmt::format(" --hours {} --hours-zone {}{}", hours, zone_name_, weekdays_ == monday_to_friday ? "" : days);
  }

  /// Stored windows are found by this text.
  [[nodiscard]] std::string usual_week() const override {
    std::string text = zone_name_ + ' ' + weekdays_.to_string();
    for (const opening& each : usual_)
      text += ' ' + std::to_string(each.open.count()) + '/' + std::to_string(each.close.count());
    return text;
  }

private:
  static trading_session session_of(sys_days date, const opening& hours, zone& local) {
    const local_time midnight{date.time_since_epoch()};
    return {local.to_utc(midnight + hours.open).earlier, local.to_utc(midnight + hours.close).later};
  }

  [[nodiscard]] trading_day day_of(sys_days date, zone& local) const {
    const std::span<const opening> openings = openings_on(date);
    const trading_session whole = session_of(date, all_day, local);
    const trading_session traded =
        openings.empty() ? whole : session_of(date, {openings.front().open, openings.back().close}, local);
    return {date, whole.open, traded.open, traded.close};
  }

  [[nodiscard]] std::span<const opening> openings_on(sys_days day) const {
    if (const auto found = special_.find(day); found != special_.end()) return found->second;
    return weekdays_[std::chrono::weekday{day}.iso_encoding() - 1] ? std::span{usual_} : std::span<const opening>{};
  }

  std::string zone_name_;
  zone zone_;
  std::vector<opening> usual_;
  std::bitset<7> weekdays_;  // from Monday
  special_days special_;
};

/// Appends "09:30-16:00", which must come after those already there.
void add_opening(const setting& item, std::string_view text, std::vector<opening>& openings) {
  const std::size_t dash = text.find('-');
  clock_reading open;
  clock_reading close;
  if (dash == std::string_view::npos || !read_clock(trimmed(text.substr(0, dash)), open) ||
      !read_clock(trimmed(text.substr(dash + 1)), close) || open.utc_offset || close.utc_offset) {
    item.refuse("must be times of day such as 09:30-16:00");
  }
  const duration end = close.since_midnight == 0s ? 24h : close.since_midnight;
  const opening next{open.since_midnight - (open.since_midnight >= end ? 24h : 0h), end};
  if (!openings.empty() && (next.open < openings.back().close || next.close > openings.front().open + 24h))
    item.refuse("must not overlap, and must be in order");
  openings.push_back(next);
}

std::bitset<7> resolve_days(const setting_list& config) {
  if (!config.has(keys().days)) return monday_to_friday;
  std::bitset<7> days;
  for (const setting& item : config.items(keys().days)) {
    const auto day_in = [&item](std::string_view text) {
      return item.part(lower_case(trimmed(text))).choice(weekday_names);
    };
    const std::string_view text = item.value;
    const std::size_t last = day_in(text.substr(text.find('-') + 1));
    for (std::size_t day = day_in(text.substr(0, text.find('-'))); day != last; day = (day + 1) % weekday_names.size())
      days.set(day);
    days.set(last);
  }
  return days;
}

}  // namespace

std::string_view zone_of(const trading_calendar& calendar) noexcept {
  const auto* const weekly = dynamic_cast<const weekly_calendar*>(&calendar);
  return weekly != nullptr ? weekly->zone_name() : "UTC";
}

std::string hours_as_flags(const trading_calendar& calendar) {
  const auto* const weekly = dynamic_cast<const weekly_calendar*>(&calendar);
  return weekly != nullptr ? weekly->as_flags() : "";
}

void key_parts::read_hours(const setting_list& config, const input_traits&, series_settings& settings) {
  const setting* const hours = config.find(keys().hours);
  const key_spec& zone_key = config.has(keys().hours_zone) ? keys().hours_zone : keys().zone;
  if (hours != nullptr ? hours->value == "all" : !config.has(keys().days) && !config.has(keys().holidays)) {
    if (const std::string name = config.value(zone_key).zone_name(); name != "UTC")
      settings.days =
          std::make_shared<weekly_calendar>(name, std::vector{all_day}, std::bitset<7>().set(), special_days{});
    return;
  }
  std::vector<opening> usual;
  for (const setting& item : config.items(keys().hours)) add_opening(item, item.value, usual);
  if (usual.empty()) usual.push_back(all_day);

  special_days special;
  for (const setting& item : config.items(keys().holidays)) {
    const std::size_t space = item.value.find(' ');
    std::vector<opening>& openings = special[item.part(item.value.substr(0, space)).date()];
    if (space != std::string::npos) add_opening(item, item.value.substr(space + 1), openings);
  }
  if (!config.has(zone_key) && hours != nullptr) hours->refuse("needs a zone, as in --hours-zone America/New_York");
  settings.hours =
      std::make_shared<weekly_calendar>(config.value(zone_key).zone_name(), usual, resolve_days(config), special);
}

}  // namespace tickfit
