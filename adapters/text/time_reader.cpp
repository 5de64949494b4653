#include "adapters/text/time_reader.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <cmath>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

duration unit_of(time_format format) noexcept {
  switch (format) {
  case time_format::milliseconds:
  case time_format::milliseconds_of_day: return 1ms;
  case time_format::microseconds: return 1us;
  case time_format::nanoseconds: return 1ns;
  case time_format::spreadsheet_days: return 24h;
  default: return 1s;
  }
}

bool read_epoch(std::string_view text, time_format format, timestamp& time) noexcept {
  duration since_epoch{};
  if (!read_count(text, unit_of(format), since_epoch)) return false;
  time = timestamp{since_epoch};
  return in_range(time);
}

bool read_epoch_by_size(std::string_view text, timestamp& time) noexcept {
  duration count{};
  if (!read_count(text, 1ns, count)) return false;
  const time_format format = epoch_format_for(std::abs(static_cast<double>(count.count())));
  time = timestamp{count};
  return format == time_format::nanoseconds ? in_range(time) : read_epoch(text, format, time);
}

/// A time of day in a column of its own, where a spreadsheet has dropped the leading zero: 93000.
bool read_own_clock(std::string_view text, clock_reading& reading) {
  constexpr std::size_t longest_unpadded = 5;
  if (text == "0") return read_clock("0000", reading);
  const bool unpadded = text.size() % 2 == 1 && text.size() <= longest_unpadded && std::ranges::all_of(text, is_digit);
  return unpadded ? read_clock("0" + std::string(text), reading) : read_clock(text, reading);
}

/// As `time_format::time_of_day` says.
bool read_packed_clock(std::string_view text, clock_reading& reading) {
  constexpr std::size_t to_seconds = sizeof("HHMMSS") - 1;
  constexpr std::size_t to_nanoseconds = to_seconds + 9;
  const auto digits = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  if (text.substr(digits).starts_with(':')) return read_clock(text, reading);
  const std::size_t zeros = digits % 3 == 2 ? 1 : 0;
  if (digits + zeros < to_seconds || digits % 3 == 1 || digits > to_nanoseconds) return false;
  if (zeros == 0) return read_clock(text, reading);
  return read_clock("0" + std::string(text), reading);
}

}  // namespace

time_format epoch_format_for(double magnitude) noexcept {
  if (magnitude < 1e11) return time_format::seconds;
  if (magnitude < 1e14) return time_format::milliseconds;
  return magnitude < 1e17 ? time_format::microseconds : time_format::nanoseconds;
}

duration epoch_unit_of(time_format format) noexcept {
  return format < time_format::seconds || format > time_format::nanoseconds ? 0s : unit_of(format);
}

time_reader::time_reader(const time_options& options)
    : format_(options.time_format), order_(options.date_order), newest_first_(options.newest_first),
      wall_clock_(options.wall_clock), default_date_(options.date), zone_(options.zone) {
  if (epoch_unit_of(format_) == 0s) return;
  epoch_unit_ = static_cast<std::uint64_t>(unit_of(format_).count());
  epoch_limit_ = static_cast<std::uint64_t>(latest_time.time_since_epoch() / unit_of(format_));
}

bool time_reader::read_any(std::string_view date, std::string_view text, history& past, timestamp& time) {
  duration count{};
  switch (format_) {
  case time_format::automatic: return read_epoch_by_size(text, time) || read_text(date, text, past, time);
  case time_format::text:
  case time_format::time_of_day: return read_text(date, text, past, time);
  case time_format::seconds_of_day:
  case time_format::milliseconds_of_day: {
    std::chrono::sys_days day = default_date_;
    return (date.empty() || read_date(date, day)) && read_count(text, unit_of(format_), count) && count >= 0ns &&
           count <= 48h && from_local(local_time{day.time_since_epoch() + count}, past, time);
  }
  case time_format::spreadsheet_days: {
    constexpr auto day_zero = std::chrono::local_days{std::chrono::year{1899} / 12 / 30};
    // A spreadsheet keeps no more than milliseconds.
    return read_count(text, unit_of(format_), count) && count > 0ns &&
           from_local(std::chrono::round<std::chrono::milliseconds>(day_zero + count), past, time);
  }
  default:  // files joined end to end may change to a finer unit on the way
    return read_epoch(text, format_, time) || read_epoch_by_size(text, time);
  }
}

bool time_reader::read_date(std::string_view& text, std::chrono::sys_days& day) {
  const std::size_t date_size = last_date_text_.size();
  if (date_size > 0 && text.starts_with(last_date_text_) &&
      (text.size() == date_size || text[date_size] == ' ' || text[date_size] == 'T')) {
    text.remove_prefix(date_size);
    day = last_date_;
    return true;
  }
  const std::string_view whole = text;
  const auto date = take_date(text, order_);
  if (!date) return false;
  last_date_text_ = whole.substr(0, whole.size() - text.size());
  last_date_ = *date;
  day = *date;
  return true;
}

bool time_reader::read_day_and_clock(std::string_view date, std::string_view text, std::chrono::sys_days& day,
                                     clock_reading& clock) {
  if (format_ == time_format::time_of_day) {
    if ((!date.empty() && !read_date(date, day)) || !read_packed_clock(text, clock)) return false;
  } else if (!date.empty()) {
    if (!read_date(date, day) || !read_own_clock(text, clock)) return false;
  } else if (std::string_view rest = text; read_date(rest, day)) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" Tt,-_")));
    if (!rest.empty() && !read_clock(rest, clock)) return false;
    spelling_.bare_date |= rest.empty();
  } else if (default_date_ == std::chrono::sys_days{} || text.find(':') > 2 || !read_clock(text, clock)) {
    return false;
  }
  return true;
}

bool time_reader::read_text(std::string_view date, std::string_view text, history& past, timestamp& time) {
  std::chrono::sys_days day = default_date_;
  clock_reading clock;
  std::string_view zone_name;
  if (!read_day_and_clock(date, text, day, clock)) [[unlikely]] {
    std::string_view rest = text;
    zone_name = take_zone_name(rest);
    clock = {};
    if (zone_name.empty() || !read_day_and_clock(date, rest, day, clock)) return false;
    if (!clock.utc_offset && !apply_zone_name(zone_name, day, clock, past)) return false;
  }
  spelling_.offset |= clock.utc_offset.has_value();
  if (wall_clock_) clock.utc_offset.reset();
  const local_time local{day.time_since_epoch() + clock.since_midnight};
  time = day + clock.since_midnight - clock.utc_offset.value_or(0min);
  if (!clock.utc_offset && !from_local(local, past, time)) return false;
  if (!in_range(time) || !in_range(time + 1h)) return false;
  if (!zone_name.empty() && !wall_clock_) past.add(time);
  const bool steady = zone_name.empty() || offset_of_abbreviation(zone_name);
  if (date.empty() && steady && clock.since_midnight < 24h &&
      (clock.utc_offset || wall_clock_ || zone_.steady_in_hour_of(local)))
    hour_.learn(text, time, clock.since_midnight % 1h);
  return true;
}

bool time_reader::apply_zone_name(std::string_view name, std::chrono::sys_days day, clock_reading& clock,
                                  history past) {
  const local_time local{day.time_since_epoch() + clock.since_midnight};
  const auto take_offset_of = [&](timestamp utc) {
    clock.utc_offset = std::chrono::round<std::chrono::minutes>(local.time_since_epoch() - utc.time_since_epoch());
    return true;
  };
  clock.utc_offset = offset_of_abbreviation(name);
  if (clock.utc_offset) return true;
  if (zone* const named = zone_named(name)) {
    timestamp utc;
    return convert(*named, local, past, utc) && take_offset_of(utc);
  }
  // An abbreviation with several meanings has the one of the input's zone.
  const zone::meanings meanings = zone_.to_utc(local);
  if (zone_.abbreviation_at(meanings.earlier) == name) return take_offset_of(meanings.earlier);
  return zone_.abbreviation_at(meanings.later) == name && take_offset_of(meanings.later);
}

zone* time_reader::zone_named(std::string_view name) {
  constexpr std::size_t most_zones = 64;
  for (auto& [known, rules] : named_zones_) {
    if (known == name) return rules ? &*rules : nullptr;
  }
  if (named_zones_.size() == most_zones) return nullptr;
  try {
    return &named_zones_.emplace_back(name, std::nullopt).second.emplace(std::string(name));
  } catch (const usage_error&) {
    return nullptr;
  }
}

bool time_reader::from_local(local_time local, history& past, timestamp& time) {
  spelling_.local = true;
  return convert(wall_clock_ ? utc_ : zone_, local, past, time);
}

bool time_reader::convert(zone& from, local_time local, history& past, timestamp& time) {
  const zone::meanings meanings = from.to_utc(local);
  time = newest_first_ ? meanings.later : meanings.earlier;
  met_repeated_hour_ = meanings.earlier != meanings.later;
  if (met_repeated_hour_ && past.last != earliest_time) [[unlikely]] {
    // The second pass has begun if the first reading would turn time around, or repeat an hourly stamp.
    constexpr duration late_allowance = 1min;
    const bool turns = newest_first_ ? time > past.last + late_allowance : time < past.last - late_allowance;
    const bool repeats =
        time == past.last && (past.last >= past.before_last + 30min || past.before_last >= past.last + 30min);
    if (turns || repeats) time = newest_first_ ? meanings.earlier : meanings.later;
  }
  past.add(time);
  return meanings.exists && in_range(time);
}

}  // namespace tickfit
