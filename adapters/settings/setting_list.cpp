#include "adapters/settings/setting_list.hpp"

#include "adapters/settings/keys.hpp"
#include "adapters/text/calendar_text.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_reader.hpp"
#include "adapters/text/time_text.hpp"
#include "adapters/text/zone.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fmt/format.h>

namespace tickfit {
namespace {

/// Commas are refused: 1,000 would mean two things.
std::optional<double> plain_number(std::string_view text) {
  double value = 0;
  const bool percent = text.ends_with('%');
  if (text.find(',') != std::string_view::npos || !read_number(trimmed(text), '.', value)) return std::nullopt;
  return percent ? value / 100 : value;
}

}  // namespace

void setting::refuse(std::string_view why) const {
  throw usage_error(fmt::format("{} {}: {}", origin, value.empty() ? "''" : printable(value), why));
}

double setting::number(double least, double most) const {
  const std::string_view text = value;
  const std::size_t slash = text.find('/');
  const auto numerator = plain_number(text.substr(0, slash));
  const auto denominator = slash == std::string_view::npos ? 1.0 : plain_number(text.substr(slash + 1));
  if (!numerator || !denominator || !std::isfinite(*numerator / *denominator)) refuse("must be a number");
  const double number = *numerator / *denominator;
  if (number < least || number > most)
    refuse(fmt::format("out of range; the nearest valid value is {}", std::clamp(number, least, most)));
  return number;
}

std::uint64_t setting::count(std::uint64_t least, std::uint64_t most) const {
  std::uint64_t exact = 0;
  const std::string_view text = value;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), exact);
  if (error == std::errc{} && end == text.end() && exact >= least && exact <= most) return exact;
  const auto parsed = plain_number(value);
  if (!parsed || !std::isfinite(*parsed)) refuse("must be a whole number");
  constexpr double largest_exact = 0x1p53;
  const auto valid =
      std::clamp(static_cast<std::uint64_t>(std::clamp(std::round(*parsed), 0.0, largest_exact)), least, most);
  if (static_cast<double>(valid) != *parsed)
    refuse(fmt::format("must be a whole number from {} to {}; the nearest is {}", least, most, valid));
  return valid;
}

duration setting::length(duration least, duration most) const {
  const auto parsed = read_duration(value);
  if (!parsed) refuse("must be a length of time with a unit (ns, us, ms, s, m, h or d), such as 1s or 5m");
  if (*parsed < least || *parsed > most)
    refuse("out of range; the nearest valid value is " + format_duration(std::clamp(*parsed, least, most)));
  return *parsed;
}

bool setting::on() const {
  static constexpr auto words = std::to_array<std::string_view>({"false", "true"});
  return choice(words) == 1;
}

std::chrono::sys_days setting::date() const {
  std::string_view text = value;
  const auto day = take_date(text, std::nullopt);
  if (!day || !text.empty()) refuse("must be a date such as 2024-01-31");
  return *day;
}

timestamp setting::time(const std::string& zone) const {
  time_options options;
  options.zone = zone;
  time_reader::history none;
  timestamp read;
  if (!time_reader(options).read({}, value, none, read))
    refuse("must be a date or time, such as 2024-01-31 or 2024-01-31T09:30:00Z");
  return read;
}

std::uint64_t setting::bytes(std::uint64_t least) const {
  constexpr double most = 0x1p60;
  constexpr std::string_view prefixes = "kmgt";
  const std::string text = lower_case(value);
  const std::size_t digits = std::min(text.find_first_of(prefixes), text.size());
  const std::string_view ending = std::string_view{text}.substr(std::min(digits + 1, text.size()));
  const std::optional<double> count = plain_number(text.substr(0, digits));
  if (!count || digits == text.size() || (!ending.empty() && ending != "b" && ending != "ib"))
    refuse("must be a size such as 500MB or 16GiB");
  const double size = *count * std::pow(ending == "b" ? 1000 : 1024, prefixes.find(text[digits]) + 1);
  if (!(size >= static_cast<double>(least) && size <= most))
    refuse(fmt::format("out of range; the least is {}KiB", least >> 10U));
  return static_cast<std::uint64_t>(size);
}

std::string setting::zone_name() const {
  try {
    return zone(value).name();
  } catch (const usage_error&) {
    refuse("must be a zone such as America/New_York, or an offset such as UTC-5");
  }
}

std::string setting::path() const {
  return std::filesystem::path(folder) / value;
}

std::size_t setting::choice(std::span<const std::string_view> words) const {
  const auto found = std::ranges::find(words, value);
  if (found == words.end())
    refuse(fmt::format("must be one of {}; the nearest is {}", fmt::join(words, ", "), nearest(value, words)));
  return static_cast<std::size_t>(found - words.begin());
}

std::size_t steps_key::read(const setting& text, std::optional<duration> step) const {
  const std::optional<duration> length = read_duration(text.value);
  if (!length) {
    if (double ignored = 0; !read_number(text.value, '.', ignored))
      text.refuse("must be a count of steps, or a length of time such as 1h");
    return text.count(least, most);
  }
  if (!step) text.refuse("with --step tick there is no clock; give a count of samples, or a --step such as 1d");
  const auto steps = static_cast<std::size_t>(*length / *step);
  const std::size_t valid = std::clamp(steps, least, most);
  if (valid != steps || *length % *step != duration::zero()) {
    text.refuse(fmt::format("must be {} to {} whole steps of {}; the nearest is {}", least, most,
                            format_duration(*step), format_duration(*step * static_cast<duration::rep>(valid))));
  }
  return steps;
}

void setting_list::add_flag(const key_spec& key, const std::string& value, const std::string& origin) {
  const setting flag{.key = key.name, .value = value, .origin = origin.empty() ? key.flag() : origin, .is_flag = true};
  if (&key == &keys().set) {
    add_fit_option(flag);
  } else {
    add(flag);
  }
}

void setting_list::add_fit_option(const setting& assignment) {
  const std::string_view text = assignment.value;
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) assignment.refuse("must be fit.option=value");
  const std::string name{trimmed(text.substr(0, equals))};
  require_known_key(name, fit_option_names(), assignment.origin);
  add({.key = name,
       .value = std::string(trimmed(text.substr(equals + 1))),
       .origin = assignment.origin + ' ' + name + " =",
       .is_flag = assignment.is_flag});
}

void setting_list::add_section(section one) {
  sections_.push_back(std::make_shared<const section>(std::move(one)));
}

void setting_list::erase(const key_spec& key) {
  std::erase_if(settings_, [&key](const setting& each) { return each.key == key.name; });
}

setting_list setting_list::with(const setting_list& stronger) const {
  setting_list merged = *this;
  std::erase_if(merged.settings_,
                [&](const setting& weak) { return !weak.is_flag && stronger.find_named(weak.key) != nullptr; });
  for (const setting& strong : stronger.settings_) {
    const setting* const mine = find_named(strong.key);
    if (mine == nullptr || !mine->is_flag) merged.add(strong);
  }
  if (!stronger.sections(tables::records).empty())
    std::erase_if(merged.sections_, [](const auto& each) { return each->kind == tables::records.name; });
  merged.sections_.insert(merged.sections_.end(), stronger.sections_.begin(), stronger.sections_.end());
  return merged;
}

std::vector<setting_list::section> setting_list::sections(const table_kind& kind) const {
  std::vector<section> found;
  for (const auto& each : sections_) {
    if (each->kind == kind.name) found.push_back(*each);
  }
  return found;
}

const setting* setting_list::find_named(std::string_view name) const {
  const auto found = std::ranges::find(settings_.rbegin(), settings_.rend(), name, &setting::key);
  return found == settings_.rend() ? nullptr : &*found;
}

std::vector<setting> setting_list::all(const key_spec& key) const {
  std::vector<setting> found;
  std::ranges::copy_if(settings_, std::back_inserter(found),
                       [&key](const setting& each) { return each.key == key.name; });
  return found;
}

std::vector<setting> setting_list::items(const key_spec& key) const {
  std::vector<setting> found;
  for (const setting& list : all(key)) {
    const std::vector<std::string> parts = list.listed ? std::vector{list.value} : split_list(list.value);
    if (parts.empty()) list.refuse("must not be empty");
    for (const std::string& item : parts) found.push_back(list.part(item));
  }
  return found;
}

setting setting_list::value(const key_spec& key) const {
  return has(key) ? *find(key) : setting{key.name, key.usual, key.flag()};
}

}  // namespace tickfit
