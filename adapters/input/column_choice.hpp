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
    std::optional<std::size_t> time = {};   ///< if it has one of its own
  };

  column time;
  column date;
  column end_time;           ///< of bars whose start is `time`
  duration bar_length{};     ///< the usual one, if there is an `end_time`
  duration end_shortfall{};  ///< how long before its end a bar's `end_time` is
  column symbol;
  std::vector<price_column> prices;  ///< empty if the price is the mid of the next two
  column bid;
  column ask;
  column venue;
  column seq;
  column contract;
  std::vector<column> conditions;  ///< the field of each, unless it is absent and may be
  column_role time_role = column_role::unknown;
  bool has_open = false;  ///< so the rows are bars
  bool is_close = false;  ///< the price is called a close
};

/// Takes the columns that the options name, and recognises the rest by their headers and contents.
/// `place` is the file and line for messages. Throws if a named column is not there, or a needed one
/// cannot be told.
[[nodiscard]] column_choice choose_columns(const table_shape& table, const read_options& options,
                                           const std::string& place);

}  // namespace tickfit
