#pragma once
#include "adapters/input/column_choice.hpp"

namespace tickfit {

/// A table's columns with what their headers suggest, and those that have been chosen so far.
class column_finder {
public:
  using column = column_choice::column;

  /// `table` must outlive it. `where` is the file and line for messages.
  column_finder(const table_shape& table, std::string where);

  [[nodiscard]] const table_shape& table() const noexcept { return *table_; }
  [[nodiscard]] std::size_t width() const noexcept { return names.size(); }
  [[nodiscard]] cell_kind kind(std::size_t each) const { return table_->kinds[each]; }
  [[nodiscard]] column_role role(std::size_t each) const { return meanings[each].role; }
  /// The header, or else "column 3".
  [[nodiscard]] std::string title(std::size_t each) const;

  /// The column with this header, pointer or number from 1. A header wins over a number.
  [[nodiscard]] column find(const std::string& name) const;
  /// The same, or a usage_error that names the flag.
  [[nodiscard]] std::size_t named(const std::string& name, std::string_view flag) const;
  [[nodiscard]] bool taken(std::size_t each) const;
  /// The free column whose header suits the role best.
  [[nodiscard]] column best(column_role wanted) const;
  [[nodiscard]] column first_of(cell_kind wanted) const;

  /// A value for each row of the sample; NaN where there is none.
  [[nodiscard]] std::vector<double> numbers(std::size_t each) const;
  /// For each row, the latest earlier one with the same symbol and the same text in `split`; itself if there is none.
  [[nodiscard]] std::vector<std::size_t> rows_before(column split = {}) const;

  table_shape::row names;
  std::vector<column_meaning> meanings;
  std::string place;
  column_choice chosen;

private:
  void recognise_tickers();
  void doubt_names();

  const table_shape* table_;
};

}  // namespace tickfit
