#pragma once
#include "adapters/text/time_options.hpp"
#include "tickfit/core/glob.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace tickfit {

inline constexpr std::size_t max_row_columns = 16384;

enum class record_format : std::uint8_t { delimited, json };

/// The field that holds a message's topic, or the text before a line's JSON.
inline constexpr std::string_view topic_field = "topic";

/// Where one kind of record keeps its tick. A field is a column's number from 1, a JSON pointer or
/// `topic_field`; an empty one is not there. In a pointer, * stands for each element of an array.
struct record_layout {
  struct condition {
    std::string field;
    std::vector<std::string> values;  ///< globs, one of which the field must match

    [[nodiscard]] bool holds_for(std::string_view text) const noexcept {
      return std::ranges::any_of(values, [text](const std::string& value) { return glob_matches(value, text); });
    }
    bool operator==(const condition&) const = default;
  };

  std::vector<condition> where;
  std::string time;
  std::string date;      ///< if the date has a field of its own
  std::string end_time;  ///< of a bar in a file
  std::string symbol;
  std::string price;  ///< where it is absent, the mid of the next two is taken
  std::string bid;
  std::string ask;
  std::string seq;
  /// With this the record gives no tick, but the seconds by which later times are ahead of UTC; and its
  /// symbol is that of later records that have none.
  std::string utc_offset;
  std::string venue;     ///< its text is added to the symbol, after a dot
  std::string name;      ///< the symbol, if no field gives it
  std::string suffix;    ///< added to the symbol
  std::string contract;  ///< names the futures contract
  std::string split;     ///< how many shares one has become with this row
  std::string volume;    ///< of a daily row

  bool operator==(const record_layout&) const = default;
};

/// How records become ticks, the same for a file's lines and a feed's messages.
struct layout : time_options {
  record_format format = record_format::delimited;
  /// Every kind of record whose conditions hold gives a tick.
  std::vector<record_layout> records;

  char separator = ',';
  std::size_t min_columns = 0;         ///< a row with fewer is malformed,
  std::size_t max_columns = SIZE_MAX;  ///< and so is one with text in more
  char decimal_mark = '.';
  double price_divisor = 1;
  std::vector<double> no_price;       ///< the numbers that stand for none
  bool empty_side_unchanged = false;  ///< otherwise a quote with an empty side has no price
  std::string envelope;               ///< a top-level JSON key that may wrap the whole record
  std::vector<std::string> comments;  ///< what records that hold no data begin with

  std::vector<std::string> topic_separators;  ///< what ends the topic in a single frame; in JSON, else the first '{'
  std::string topic_prefix;                   ///< required, and no part of the topic field
  bool escaped_topic = false;                 ///< the topic has percent escapes

  bool operator==(const layout&) const = default;
};

}  // namespace tickfit
