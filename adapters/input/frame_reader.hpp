#pragma once
#include "adapters/input/data_frame.hpp"
#include "adapters/input/input_reader.hpp"

namespace tickfit {

/// The ticks of a data frame. Plain rows are taken from its arrays; any other is written out as a line and decoded,
/// so a frame is recognised, read and counted by the code that reads files.
class frame_reader final : public input_reader {
public:
  /// `path` names it in messages, and its symbol if no column does. The frame's arrays must outlive it.
  frame_reader(const std::string& path, data_frame& frame, const read_options& options, symbol_table& symbols);

private:
  /// A kind of record whose price is a column of numbers, or the mid of two.
  struct plain_record {
    const frame_column* price;
    const frame_column* bid;
    const frame_column* ask;
    const frame_column* symbol;  // null if `names` has its only symbol
    std::vector<std::string> names;
    std::vector<symbol_id> ids;  // of those, once they have been seen
  };

  /// Null if the field is not there.
  const frame_column* load(data_frame& frame, const std::string& field);
  /// False if the record needs the decoder.
  bool load_record(data_frame& frame, const record_layout& record);
  /// False if the times need it.
  bool plan_times();

  bool decode_rows(std::vector<tick>& ticks) override;
  /// These give false, or `no_symbol`, for a row that needs the decoder.
  bool decode_plain(std::vector<tick>& ticks);
  bool read_time(timestamp& time) const noexcept;
  symbol_id read_symbol(plain_record& record);
  bool read_price(const plain_record& record, symbol_id symbol, double& price);

  symbol_table* symbols_;
  std::size_t rows_;
  std::size_t row_ = 0;
  std::vector<std::optional<frame_column>> columns_;  // those in use
  std::vector<plain_record> plain_;                   // empty if no row is plain
  const frame_column* times_ = nullptr;
  duration time_unit_{};
  std::int64_t first_count_ = 0;  // plain times are [first, last) of that unit
  std::int64_t last_count_ = 0;
  std::string line_;
};

}  // namespace tickfit
