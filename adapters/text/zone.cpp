#include "adapters/text/zone.hpp"

#include "adapters/text/calendar_text.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

namespace tickfit {

zone::zone(std::string name) : name_(std::move(name)) {
  if (const auto offset = read_utc_offset(lower_case(name_) == "utc" ? "UTC" : name_)) {
    offset_ = *offset;
    steady_from_ = local_time::min();
    steady_until_ = local_time::max();
  } else if (name_.empty() || !is_letter(name_.front()) || name_.find_first_of(".:") != std::string::npos ||
             !cctz::load_time_zone(name_, &rules_)) {
    throw usage_error("unknown zone '" + printable(name_) +
                      "'; give a name such as America/New_York, or an offset such as UTC-5");
  }
}

duration zone::offset_at(timestamp time) const {
  if (steady_until_ == local_time::max()) return offset_;
  return std::chrono::seconds{rules_.lookup(std::chrono::floor<std::chrono::seconds>(time)).offset};
}

std::string_view zone::abbreviation_at(timestamp time) const {
  if (steady_until_ == local_time::max()) return {};
  return rules_.lookup(std::chrono::floor<std::chrono::seconds>(time)).abbr;
}

zone::meanings zone::look_up(local_time time) {
  using std::chrono::seconds;
  const auto look = [this](std::chrono::local_seconds at) {
    return rules_.lookup(cctz::civil_second{} + at.time_since_epoch().count());
  };
  const auto second = std::chrono::floor<seconds>(time);
  const cctz::time_zone::civil_lookup found = look(second);
  if (found.kind == cctz::time_zone::civil_lookup::SKIPPED) return {found.trans, found.trans, false};

  const duration offset = second.time_since_epoch() - found.pre.time_since_epoch();
  const auto hour = std::chrono::floor<std::chrono::hours>(time);
  const auto same_offset = [&](std::chrono::local_seconds at) {
    const cctz::time_zone::civil_lookup there = look(at);
    return there.kind == cctz::time_zone::civil_lookup::UNIQUE &&
           at.time_since_epoch() - there.pre.time_since_epoch() == offset;
  };
  if (same_offset(hour) && same_offset(hour + std::chrono::hours{1} - seconds{1})) {
    steady_from_ = hour;
    steady_until_ = hour + std::chrono::hours{1};
    offset_ = offset;
  }
  return {found.pre + (time - second), found.post + (time - second)};
}

}  // namespace tickfit
