#include "adapters/bus/adjust_decoder.hpp"

#include "adapters/bus/written_date.hpp"
#include "adapters/text/numbers.hpp"

#include <cmath>

namespace tickfit {

adjust_decoder::adjust_decoder(const time_options& times) : times_(times) {}

const char* adjust_decoder::decode(std::string_view payload, tick& split) {
  if (!json_.read(payload)) return "not valid JSON";
  const std::string_view* const fields = json_.fields();
  split.kind = tick_kind::split;
  if (!read_number(fields[ratio_], '.', split.price) || !std::isfinite(split.price) || split.price <= 0)
    return "the ratio must be a number above zero";

  const std::string_view time = fields[time_];
  if (!time.empty() && !fields[date_].empty()) return "both a time and a date";
  const std::string_view date = is_bare_date(time) ? time : fields[date_];
  split.time = earliest_time;
  if (!date.empty()) {
    const auto day = is_bare_date(date) ? written_date(date) : std::nullopt;
    using std::chrono::floor, std::chrono::days;
    if (!day || *day <= floor<days>(earliest_time) || *day >= floor<days>(latest_time)) return "not a date";
    split.time = *day;
  } else if (time_reader::history none; !time.empty() && !times_.read({}, time, none, split.time)) {
    return "not a time";
  }
  return nullptr;
}

}  // namespace tickfit
