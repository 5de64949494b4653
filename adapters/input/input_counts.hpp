#pragma once
#include "tickfit/engine/engine.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tickfit {

/// What became of one symbol's records.
struct symbol_counts {
  std::uint64_t malformed = 0;
  std::uint64_t no_price = 0;
  std::uint64_t crossed = 0;
  bool seen = false;  ///< it has any
};

/// What became of rows and messages before the engine.
struct input_counts {
  static constexpr std::size_t max_examples = 5;

  std::uint64_t records = 0;  ///< rows or messages, but for blank rows and headers
  std::uint64_t malformed = 0;
  std::uint64_t no_price = 0;         ///< a missing-value mark, or a quote with one side only
  std::uint64_t no_trades = 0;        ///< daily rows with no volume that repeat the close
  std::uint64_t other_contract = 0;   ///< rows of a futures contract that is not the front one
  std::uint64_t other = 0;            ///< of a kind that the layout does not read
  std::uint64_t crossed = 0;          ///< quotes with the bid above the ask; their mid is used
  std::uint64_t untimed = 0;          ///< messages without their layout's time field, stamped on receipt
  std::uint64_t overlapping = 0;      ///< ticks dropped because another file or feed had given them
  std::uint64_t missing = 0;          ///< ticks that sequence numbers show were lost
  std::uint64_t gaps = 0;             ///< the jumps in sequence that lost them
  std::uint64_t restarts = 0;         ///< sequences that began again
  std::vector<std::string> examples;  ///< the first few malformed records, each with its place and cause

  /// Counts a malformed record. `place()` says where it is, and is called only for the first few.
  template <class Place> void reject(Place place, std::string_view cause, std::string_view record) {
    ++malformed;
    if (examples.size() < max_examples) add_example(place(), cause, record);
  }

  input_counts& operator+=(const input_counts& more);

private:
  void add_example(std::string_view place, std::string_view cause, std::string_view record);
};

/// A count of records or ticks that were not used as they came.
struct named_count {
  std::string_view name;     ///< in messages
  std::string_view meaning;  ///< after the number, in a summary
  std::uint64_t count;
};

/// Every such counter, in the order that a tick meets them.
[[nodiscard]] std::vector<named_count> irregular_counts(const input_counts& input, const tick_counts& ticks);

/// A line for each of those that is not zero, and for the examples from `first_example` on.
[[nodiscard]] std::vector<std::string> irregular_in_words(const input_counts& input, const tick_counts& ticks,
                                                          std::size_t first_example = 0);

}  // namespace tickfit
