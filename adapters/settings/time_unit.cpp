// The unit of time that `dt` and `unit` describe.
#include "adapters/settings/time_unit.hpp"

#include "adapters/settings/series_config.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/format.h>
#include <set>

namespace tickfit {
namespace {

using seconds = std::chrono::duration<double>;

/// How much trading there is in a day and a year.
struct trading_time {
  seconds session = std::chrono::days{1};
  double sessions_per_week = 5;

  /// A market that shuts at weekends also has holidays.
  [[nodiscard]] double sessions_per_year() const noexcept {
    constexpr double of_five_day_week = 252;
    return sessions_per_week == 7 ? 365 : std::round(of_five_day_week * sessions_per_week / 5);
  }
};

trading_time trading_time_of(const series_settings& settings, const input_traits& input) {
  using namespace std::chrono;
  trading_time usual;
  if (!settings.hours) {
    if (input.session_length > nanoseconds::zero()) usual.session = input.session_length;
    if (input.weekends) usual.sessions_per_week = 7;
    return usual;
  }
  // No clocks changed in this week, and it is too early for any list of holidays.
  const timestamp start = settings.hours->day_at_or_after(sys_days{1961y / January / 9}).open;
  nanoseconds open_time{};
  std::set<sys_days> dates;
  for (trading_session each = settings.hours->session_at_or_after(start); each.open < start + weeks{1};
       each = settings.hours->session_at_or_after(each.close + 1ns)) {
    open_time += ceil<microseconds>(each.close - each.open);
    dates.insert(settings.hours->day_at_or_after(each.close).date);
  }
  usual.sessions_per_week = static_cast<double>(std::max<std::size_t>(dates.size(), 1));
  usual.session = open_time / usual.sessions_per_week;
  return usual;
}

/// A length of trading in a unit that has a known name.
std::optional<double> length_in(std::string_view unit, seconds length, const trading_time& trading) {
  constexpr double months_per_year = 12;
  const double sessions = length / trading.session;
  const std::string word = lower_case(unit);
  const auto is = [&word](std::string_view name) { return word == name || word == std::string(name) + 's'; };
  if (word == "ms") return length / std::chrono::milliseconds{1};
  if (word == "s" || is("sec") || is("second")) return length.count();
  if (is("min") || is("minute")) return length / std::chrono::minutes{1};
  if (word == "h" || is("hour")) return length / std::chrono::hours{1};
  if (word == "d" || is("day") || is("session")) return sessions;
  if (is("week")) return sessions / trading.sessions_per_week;
  if (is("month")) return sessions / trading.sessions_per_year() * months_per_year;
  if (word == "y" || is("year")) return sessions / trading.sessions_per_year();
  return std::nullopt;
}

}  // namespace

std::optional<unit_size> size_of_unit(const series_settings& settings) {
  // The dashboard asks for every series each second, and most share their hours.
  static thread_local shared_calendar known_hours;
  static thread_local trading_time trading;
  if (settings.hours.get() != known_hours.get()) {
    trading = trading_time_of(settings, {});
    known_hours = settings.hours;
  }
  const std::optional<double> second = length_in(settings.time_unit(), seconds{1}, {});
  const std::optional<double> year =
      length_in(settings.time_unit(), trading.session * trading.sessions_per_year(), trading);
  if (!second || !year) return std::nullopt;
  return unit_size{1 / *second, *year};
}

void key_parts::read_dt(const setting_list& config, const input_traits& input, series_settings& settings) {
  const setting* const dt = config.find(keys().dt);
  const setting* const unit = config.find(keys().unit);
  if (dt != nullptr) {
    settings.dt = dt->number(1 / max_magnitude, max_magnitude);
    settings.unit = "unit";
  }
  if (unit == nullptr) return;
  if (!valid_symbol(unit->value)) unit->refuse("must be a short name");
  if (settings.step && unit->value == series_settings{}.unit) unit->refuse("needs --step tick");
  settings.unit = unit->value;
  if (dt != nullptr || !settings.step) return;
  read_hours(config, input, settings);
  const trading_time trading = trading_time_of(settings, input);
  const seconds step = settings.by_session() ? trading.session : seconds{settings.step.value_or(duration::zero())};
  const std::optional<double> length = length_in(unit->value, step, trading);
  if (!length) unit->refuse("must be ms, s, minute, hour, day, week, month or year, or come with --dt");
  settings.dt = length.value_or(1);
}

std::string key_parts::print_dt(const series_settings& settings) {
  const series_settings defaults;
  if (settings.unit == defaults.unit && settings.dt == defaults.dt) return {};
  return fmt::format(" --dt {} --unit {}", settings.dt, printable(settings.unit));
}

std::optional<double> sessions_in_window(const series_settings& settings, const input_traits& input) {
  const bool has_nights = settings.hours || input.session_length > duration::zero();
  if (!has_nights || !settings.step || settings.by_session() || !settings.window) return std::nullopt;
  return static_cast<double>(*settings.window) * (*settings.step / trading_time_of(settings, input).session);
}

}  // namespace tickfit
