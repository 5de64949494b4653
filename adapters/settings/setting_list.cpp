#include "adapters/settings/setting_list.hpp"

#include "adapters/settings/keys.hpp"
#include "adapters/text/time_reader.hpp"
#include "adapters/text/calendar_text.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/strings.hpp"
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
  const auto given = plain_number(value);
  if (!given || !std::isfinite(*given)) refuse("must be a whole number");
  constexpr double largest_exact = 0x1p53;
  const auto valid =
      std::clamp(static_cast<std::uint64_t>(std::clamp(std::round(*given), 0.0, largest_exact)), least, most);
  if (static_cast<double>(valid) != *given)
    refuse(fmt::format("must be a whole number from {} to {}; the nearest is {}", least, most, valid));
  return valid;
}

duration setting::length(duration least, duration most) const {
  const auto given = read_duration(value);
  if (!given) refuse("must be a length of time with a unit (ns, us, ms, s, m, h or d), such as 1s or 5m");
  if (*given < least || *given > most)
    refuse("out of range; the nearest valid value is " + format_duration(std::clamp(*given, least, most)));
  return *given;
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

void setting_list::add_fit_option(std::string_view assignment, const std::string& origin) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) setting{"", std::string(assignment), origin}.refuse("must be fit.option=value");
  const std::string key{trimmed(assignment.substr(0, equals))};
  require_known_key(key, fit_option_keys(), origin);
  add({key, std::string(trimmed(assignment.substr(equals + 1))), origin + ' ' + key + " ="});
}

void setting_list::add_section(section one) {
  sections_.push_back(std::make_shared<const section>(std::move(one)));
}

void setting_list::erase(std::string_view key) {
  std::erase_if(settings_, [key](const setting& each) { return each.key == key; });
}

setting_list setting_list::with(const setting_list& stronger) const {
  setting_list merged = *this;
  std::erase_if(merged.settings_,
                [&](const setting& weak) { return !weak.is_flag() && stronger.find(weak.key) != nullptr; });
  for (const setting& strong : stronger.settings_) {
    const setting* const mine = find(strong.key);
    if (mine == nullptr || !mine->is_flag()) merged.add(strong);
  }
  if (!stronger.sections("records").empty())
    std::erase_if(merged.sections_, [](const auto& each) { return each->kind == "records"; });
  merged.sections_.insert(merged.sections_.end(), stronger.sections_.begin(), stronger.sections_.end());
  return merged;
}

std::vector<setting_list::section> setting_list::sections(std::string_view kind) const {
  std::vector<section> found;
  for (const auto& each : sections_) {
    if (each->kind == kind) found.push_back(*each);
  }
  return found;
}

const setting* setting_list::find(std::string_view key) const {
  const auto found = std::ranges::find(settings_.rbegin(), settings_.rend(), key, &setting::key);
  return found == settings_.rend() ? nullptr : &*found;
}

std::vector<setting> setting_list::all(std::string_view key) const {
  std::vector<setting> found;
  std::ranges::copy_if(settings_, std::back_inserter(found), [key](const setting& each) { return each.key == key; });
  return found;
}

std::vector<setting> setting_list::items(std::string_view key) const {
  std::vector<setting> found;
  for (const setting& list : all(key)) {
    const std::vector<std::string> parts = list.listed ? std::vector{list.value} : split_list(list.value);
    if (parts.empty()) list.refuse("must not be empty");
    for (const std::string& item : parts) found.push_back({list.key, item, list.origin});
  }
  return found;
}

std::string setting_list::text(std::string_view key, std::string_view otherwise) const {
  const setting* const given = find(key);
  return given != nullptr ? given->value : std::string(otherwise);
}

bool setting_list::on(std::string_view key, bool otherwise) const {
  const setting* const given = find(key);
  return given != nullptr ? given->on() : otherwise;
}

double setting_list::number(std::string_view key, double otherwise, double least, double most) const {
  const setting* const given = find(key);
  return given != nullptr ? given->number(least, most) : otherwise;
}

std::uint64_t setting_list::count(std::string_view key, std::uint64_t otherwise, std::uint64_t least,
                                  std::uint64_t most) const {
  const setting* const given = find(key);
  return given != nullptr ? given->count(least, most) : otherwise;
}

void require_known_key(std::string_view key, std::span<const std::string> known, std::string_view origin) {
  if (std::ranges::count(known, key) > 0) return;
  const std::vector<std::string_view> choices(known.begin(), known.end());
  throw usage_error(
      fmt::format("{}: unknown key '{}'; the nearest is '{}'", origin, printable(key), nearest(key, choices)));
}

}  // namespace tickfit
