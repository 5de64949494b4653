#pragma once
#include "adapters/input/column_names.hpp"
#include "adapters/input/layout.hpp"
#include "adapters/input/table_shape.hpp"

namespace tickfit {

/// Which columns of a table hold what. Columns are numbered from 0.
struct column_choice {
  using column = std::optional<std::size_t>;

  /// A column of prices, and the symbol that its header gives it, if any.
  struct price_column {
    std::size_t column;
    std::string symbol;
    std::optional<std::size_t> volume = {};
    std::optional<std::size_t> split = {};  ///< empty if the table has an adjusted close
  };

  column time;
  column date;
  column symbol;
  std::vector<price_column> prices;  ///< empty if the price is the mid of the next two
  column bid;
  column ask;
  column venue;
  column seq;
  column contract;
  std::vector<std::size_t> conditions;  ///< the field of each
  column_role time_role = column_role::unknown;
  bool has_open = false;  ///< so the rows are bars
  bool is_close = false;  ///< the price is called a close
};

/// Takes the columns that `wanted` names, and recognises the rest by their headers and contents.
/// `place` is the file and line for messages. Throws if a named column is not there, or a needed one
/// cannot be told.
[[nodiscard]] column_choice choose_columns(const table_shape& table, const record_layout& wanted,
                                           const std::string& place);

}  // namespace tickfit
