#include "adapters/input/input_counts.hpp"

#include "adapters/text/strings.hpp"

#include <fmt/core.h>

namespace tickfit {

input_counts& input_counts::operator+=(const input_counts& more) {
  records += more.records;
  malformed += more.malformed;
  no_price += more.no_price;
  other += more.other;
  crossed += more.crossed;
  untimed += more.untimed;
  overlapping += more.overlapping;
  missing += more.missing;
  gaps += more.gaps;
  restarts += more.restarts;
  for (const std::string& example : more.examples) {
    if (examples.size() < max_examples) examples.push_back(example);
  }
  return *this;
}

void input_counts::add_example(std::string_view place, std::string_view cause, std::string_view record) {
  constexpr std::size_t shown_bytes = 100;
  examples.push_back(fmt::format("{}: {}: {}", place, cause, printable(record, shown_bytes)));
}

}  // namespace tickfit
