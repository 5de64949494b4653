#pragma once
#include "adapters/backtest/series_share.hpp"
#include "adapters/output/estimate_columns.hpp"

#include <map>

namespace tickfit::python {

/// Keeps one variant's rows as arrays, and its alerts.
class row_arrays final : public estimate_sink {
public:
  static constexpr std::int64_t no_count = -1;

  /// A share gives each row and alert its position; without one they are all 0.
  row_arrays(estimate_columns columns, const series_share* share) : columns_(std::move(columns)), share_(share) {}

  void take(const solve_result& solve) override;
  void alerted(const alert& change) override;

  // Each of these two holds its kinds of column, row after row.
  std::vector<double> numbers;         ///< NaN where there is none
  std::vector<std::int64_t> integers;  ///< times in nanoseconds, counts, and texts as places in `labels`
  std::vector<std::string> labels;
  std::vector<std::int64_t> positions;
  std::vector<std::pair<std::int64_t, std::string>> alerts;  ///< a position, and the bus's payload

private:
  friend estimate_columns;

  void text(std::string_view value);
  void word(std::string_view value) { text(value); }
  void flags(flag_set raised);
  void time(timestamp value) { integers.push_back(value.time_since_epoch().count()); }
  void count(std::optional<std::uint64_t> value);
  void number(std::optional<double> value);
  [[nodiscard]] std::int64_t position() const noexcept { return share_ != nullptr ? share_->position() : 0; }

  estimate_columns columns_;
  const series_share* share_;
  std::map<std::string, std::int64_t, std::less<>> places_;
};

}  // namespace tickfit::python
