#pragma once
#include "adapters/output/packed_row.hpp"
#include "tickfit/runner/result.hpp"

#include <deque>
#include <unordered_map>

namespace tickfit::python {

/// Keeps one variant's rows as an array for each column, and its alerts.
class row_arrays {
public:
  /// The cells of one column, in the one of the two arrays that suits its kind.
  struct column {
    estimate_columns::kind holds;
    std::vector<double> numbers = {};         ///< NaN where there is none
    std::vector<std::int64_t> integers = {};  ///< times in nanoseconds, counts, and texts as places in `labels`
  };

  explicit row_arrays(const estimate_columns& chosen);
  row_arrays(const row_arrays&) = delete;
  row_arrays& operator=(const row_arrays&) = delete;

  /// `row` is a `packed_row`, or empty if the result has none.
  void take(const result& made, std::string_view row);
  /// Makes room for the rows that are likely to come, if those so far stem from this share of the input.
  void expect_more(double progress);

  std::vector<column> columns;
  std::deque<std::string> labels;
  std::vector<std::int64_t> positions;
  std::vector<std::uint8_t> by_session;  ///< for each row, whether its `as_of` stands for a date
  std::vector<result> alerts;

private:
  void add_text(column& to, std::string_view value);

  std::unordered_map<std::string_view, std::int64_t> places_;  // in `labels`, which own the keys
};

}  // namespace tickfit::python
