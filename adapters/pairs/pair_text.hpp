#pragma once
#include "adapters/pairs/pair_search.hpp"

#include <variant>

namespace tickfit {

/// A search's result as rows: the ranked pairs, or after a walk forward every pair that was followed.
class pair_rows {
public:
  /// An absent number is NaN.
  using cell = std::variant<double, std::int64_t, std::string_view, timestamp>;
  struct named_cell {
    std::string_view name;
    cell value;
  };

  /// The search must outlive it.
  explicit pair_rows(const pair_search& search) : search_(&search) {}

  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] std::vector<named_cell> row(std::size_t index) const;
  /// A row of made-up values, for the names and types of the columns.
  [[nodiscard]] std::vector<named_cell> heading() const;

  void append_csv_header(std::string& out) const;
  void append_csv_row(std::string& out, std::size_t index) const;
  void append_json_line(std::string& out, std::size_t index) const;

private:
  [[nodiscard]] std::vector<named_cell> cells_of(const walked_pair& pair) const;

  const pair_search* search_;
};

/// The ranked pairs, or the walk's means, for a person to read.
[[nodiscard]] std::string as_table(const pair_search& search);
using text_rows = std::vector<std::vector<std::string>>;
/// The means of a walk that has pairs, under a row of headings.
[[nodiscard]] text_rows walk_rows(const walk_record& walk);
/// What the scan of the newest window comes to, in sentences.
[[nodiscard]] std::vector<std::string> scan_conclusions(const pair_search& search);
/// What the search comes to, in sentences.
[[nodiscard]] std::vector<std::string> conclusions(const pair_search& search);

}  // namespace tickfit
