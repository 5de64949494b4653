#pragma once
#include "adapters/output/estimate_columns.hpp"
#include "tickfit/runner/result.hpp"

#include <map>

namespace tickfit::python {

/// Keeps one variant's rows as arrays, and its alerts.
class row_arrays {
public:
  static constexpr std::int64_t no_count = -1;

  /// The columns must outlive it.
  explicit row_arrays(const estimate_columns& columns) : columns_(&columns) {}

  void take(const result& made);

  // Each of these two holds its kinds of column, row after row.
  std::vector<double> numbers;         ///< NaN where there is none
  std::vector<std::int64_t> integers;  ///< times in nanoseconds, counts, and texts as places in `labels`
  std::vector<std::string> labels;
  std::vector<std::int64_t> positions;
  std::vector<std::uint8_t> by_session;  ///< for each row, whether its `as_of` stands for a date
  std::vector<result> alerts;

private:
  friend estimate_columns;

  void text(std::string_view value);
  void word(std::string_view value) { text(value); }
  void flags(flag_set raised);
  void time(timestamp value) { integers.push_back(value.time_since_epoch().count()); }
  void count(std::optional<std::uint64_t> value);
  void number(std::optional<double> value);

  const estimate_columns* columns_;
  std::map<std::string, std::int64_t, std::less<>> places_;
};

}  // namespace tickfit::python
