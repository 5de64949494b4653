#include "adapters/output/csv_rows.hpp"

#include "adapters/output/output_file.hpp"
#include "adapters/text/number_text.hpp"
#include "adapters/text/text_room.hpp"
#include "adapters/text/time_text.hpp"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace tickfit {
namespace {

/// A number or a time, and how it is written.
struct written_cell {
  static constexpr std::size_t longest = 31;
  static constexpr std::size_t room = std::max({longest + 1, number_room, time_room});

  std::uint64_t bits = 0;
  std::array<char, longest> text{};
  std::uint8_t size = 0;  // 0 until it is first used
};

/// What one thread wrote last in each column. A place is only a hint, so series may share one.
struct written_cells {
  static constexpr std::size_t most_numbers = std::size_t{1} << 14U;

  std::vector<written_cell> numbers = std::vector<written_cell>(most_numbers);  // by series, then column
  std::array<written_cell, 4> times;                                            // by column: series share their times
  std::string scratch;
};

written_cells& written_by_this_thread() {
  static thread_local written_cells written;
  return written;
}

/// Writes a row's cells at the end of a text, each with the comma after it.
class csv_cells {
public:
  /// Numbers are worth remembering only where they `repeat`, between refits.
  csv_cells(std::string& out, std::size_t cells, written_cells& written, std::size_t first_place, bool repeat)
      : room_(out, cells * written_cell::room), written_(&written), number_place_(first_place),
        numbers_repeat_(repeat) {}

  void text(std::string_view value) {
    if (is_plain_csv_text(value)) {
      word(value);
      return;
    }
    written_->scratch.clear();
    append_csv_text(written_->scratch, value);
    word(written_->scratch);
  }
  void word(std::string_view value) {
    if (value.size() > written_cell::longest) [[unlikely]]
      room_.widen(value.size());
    for (const char byte : value) *room_.next++ = byte;
    end_cell(0);
  }
  void flags(flag_set raised) {
    written_->scratch.clear();
    append_flags(written_->scratch, raised);
    word(written_->scratch);
  }
  void time(timestamp value) { put(written_->times[time_place_++ % written_->times.size()], value, write_time); }
  void number(std::optional<double> value) {
    const std::size_t place = number_place_++ % written_cells::most_numbers;
    if (!value || !std::isfinite(*value)) {
      end_cell(0);
    } else if (numbers_repeat_) {
      put(written_->numbers[place], *value, write_shortest);
    } else {
      end_cell(static_cast<std::size_t>(write_shortest(room_.next, *value) - room_.next));
    }
  }
  void count(std::optional<std::uint64_t> value) {
    const char* const end =
        value ? std::to_chars(room_.next, room_.next + written_cell::longest, *value).ptr : room_.next;
    end_cell(static_cast<std::size_t>(end - room_.next));
  }
  void end_row() {
    room_.next[-1] = '\n';
    room_.close();
  }

private:
  template <class Value> void put(written_cell& cell, Value value, char* (*write)(char*, Value) noexcept) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    if (cell.size != 0 && cell.bits == bits) {
      std::memcpy(room_.next, cell.text.data(), cell.text.size());  // A fixed size needs no call.
    } else {
      cell.bits = bits;
      cell.size = static_cast<std::uint8_t>(write(room_.next, value) - room_.next);
      std::memcpy(cell.text.data(), room_.next, cell.text.size());
    }
    end_cell(cell.size);
  }

  void end_cell(std::size_t size) {
    room_.next += size;
    *room_.next++ = ',';
  }

  text_room room_;
  written_cells* written_;
  std::size_t number_place_;
  bool numbers_repeat_;
  std::size_t time_place_ = 0;
};

}  // namespace

void append_csv_header(std::string& out, const estimate_columns& columns, const sweep_tags& tags) {
  for (const estimate_columns::column& each : columns.all(tags)) out += each.name + ',';
  out.back() = '\n';
}

[[gnu::flatten]] void append_csv_row(std::string& out, const estimate_columns& columns, const solve_result& solve,
                                     const sweep_tags& tags) {
  csv_cells cells(out, 1 + tags.size() + columns.size(), written_by_this_thread(), solve.series_index * columns.size(),
                  solve.settings != nullptr && solve.settings->refit > 1);
  cells.text(solve.series);
  for (const auto& [key, value] : tags) cells.text(value);
  columns.write(solve, cells);
  cells.end_row();
}

}  // namespace tickfit
