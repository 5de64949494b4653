#include "adapters/output/packed_row.hpp"

#include "adapters/text/text_room.hpp"

#include <limits>

namespace tickfit {
namespace {

/// Writes a row's cells at the end of a text.
class packed_cells {
public:
  packed_cells(std::string& out, std::size_t cells) : room_(out, cells * sizeof(std::int64_t) + usual_text) {}

  void text(std::string_view value) {
    put(static_cast<std::uint32_t>(value.size()));
    text_bytes_ += value.size();
    if (text_bytes_ > usual_text) [[unlikely]]
      room_.widen(value.size());
    for (const char byte : value) *room_.next++ = byte;
  }
  void word(std::string_view value) { text(value); }
  void flags(flag_set raised) {
    static thread_local std::string names;
    names.clear();
    append_flags(names, raised);
    text(names);
  }
  void time(timestamp value) { put(std::int64_t{value.time_since_epoch().count()}); }
  void number(std::optional<double> value) { put(value.value_or(std::numeric_limits<double>::quiet_NaN())); }
  void count(std::optional<std::uint64_t> value) {
    put(value ? static_cast<std::int64_t>(*value) : packed_row::no_count);
  }
  void end_row() { room_.close(); }

private:
  static constexpr std::size_t usual_text = 128;

  template <class Value> void put(Value value) {
    std::memcpy(room_.next, &value, sizeof value);
    room_.next += sizeof value;
  }

  text_room room_;
  std::size_t text_bytes_ = 0;
};

}  // namespace

[[gnu::flatten]] void packed_row::append(std::string& out, const estimate_columns& columns, const solve_result& solve) {
  packed_cells cells(out, 1 + columns.size());
  cells.text(solve.series);
  columns.write(solve, cells);
  cells.end_row();
}

}  // namespace tickfit
