#include "adapters/input/input_counts.hpp"

#include "adapters/text/strings.hpp"

#include <fmt/core.h>

namespace tickfit {

input_counts& input_counts::operator+=(const input_counts& more) {
  records += more.records;
  malformed += more.malformed;
  no_price += more.no_price;
  no_trades += more.no_trades;
  other_contract += more.other_contract;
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

std::vector<named_count> irregular_counts(const input_counts& input, const tick_counts& ticks) {
  return {
      {"missing", "lost on the way, by their sequence numbers", input.missing},
      {"gaps", "jumps in sequence numbers", input.gaps},
      {"restarts", "sequences that began again", input.restarts},
      {"malformed", "malformed, skipped", input.malformed},
      {"other", "of a kind that the layout does not read, skipped", input.other},
      {"no_price", "with no price, skipped", input.no_price},
      {"no_trades", "days with no volume that repeat the close, skipped", input.no_trades},
      {"other_contract", "of a contract other than the front one, skipped", input.other_contract},
      {"crossed", "crossed quotes, used at their mid", input.crossed},
      {"untimed", "with no time, stamped on receipt", input.untimed},
      {"repeated", "repeated, skipped", input.overlapping + ticks.repeated},
      {"unwanted", "of symbols that no series uses, skipped", ticks.unwanted},
      {"refused", "of symbols past --max-symbols, skipped", ticks.refused},
      {"invalid", "with a price or time out of range, skipped", ticks.invalid},
      {"late", "late (older than their symbol's newest), skipped", ticks.late},
      {"wild_time", "with a time far ahead of their neighbours', skipped", ticks.wild_time},
      {"closed", "outside trading hours, skipped", ticks.closed},
      {"nonpositive", "at or below zero, which have no logarithm, skipped", ticks.nonpositive},
      {"unused_splits", "splits that the prices did not show, or that came too late, not applied", ticks.unused_splits},
  };
}

std::vector<std::string> irregular_in_words(const input_counts& input, const tick_counts& ticks,
                                            std::size_t first_example) {
  std::vector<std::string> lines;
  for (const auto& [name, meaning, count] : irregular_counts(input, ticks)) {
    if (count > 0) lines.push_back(fmt::format("{} {}", with_commas(count), meaning));
  }
  for (std::size_t i = first_example; i < input.examples.size(); ++i) lines.push_back(input.examples[i]);
  return lines;
}

}  // namespace tickfit
