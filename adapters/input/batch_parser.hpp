#pragma once

#include "adapters/input/column_batch.hpp"
#include "adapters/input/row_index.hpp"
#include "adapters/text/time_reader.hpp"
#include "tickfit/core/symbol_table.hpp"

#include <deque>

namespace tickfit {

/// Parses runs of regular rows into batches. What it gives does not depend on the runs that it has seen.
class batch_parser {
public:
  [[nodiscard]] static bool suits(const layout& rows);

  /// `rows` must suit it, and outlive it.
  explicit batch_parser(const layout& rows);

  /// A batch that owns its codes.
  struct parsed_rows : column_batch {
    std::vector<std::int64_t> own_codes;
  };

  /// Leaves the batch with no rows if the lines are not regular. It lacks its labels, which later runs may move.
  void parse(std::string_view lines, parsed_rows& batch);
  /// Those of all batches since the last `forget_labels`.
  [[nodiscard]] std::span<column_batch::label> labels() noexcept { return labels_; }
  /// Forgets them if they are many, as where a column of ids is taken for symbols.
  void forget_labels();

private:
  /// The columns of one kind of record, from 1, or 0 for none.
  struct kind_columns {
    std::size_t price;  ///< the bid, if there is an ask
    std::size_t ask;
    std::size_t split;
    std::size_t volume;
  };

  void parse_times(column_batch& batch);
  /// Fills one kind's places among the `numbers`.
  void parse_numbers(std::size_t column, std::size_t kind, std::vector<double>& numbers, column_batch& batch) const;
  void code_symbols(parsed_rows& batch);
  [[nodiscard]] symbol_id add_label(std::string_view cell);
  void single_out_splits(std::size_t kind, column_batch& batch) const;
  void single_out_idle_days(std::size_t kind, column_batch& batch) const;

  const layout* layout_;
  time_reader times_;
  row_index index_;
  std::size_t time_;
  std::size_t symbol_;
  std::vector<kind_columns> kinds_;
  bool expects_holes_;  // it is a wide table, and has no quotes to stand in for a price
  symbol_table cells_;  // numbers the texts of the symbols' cells
  std::deque<std::string> names_;
  std::vector<column_batch::label> labels_;
};

}  // namespace tickfit
