#include "adapters/output/csv_rows.hpp"

#include "adapters/output/output_file.hpp"
#include "adapters/text/json_writer.hpp"
#include "adapters/text/time_text.hpp"

#include <bit>
#include <charconv>
#include <cstring>

namespace tickfit {
namespace {

/// A number or a time, and how it is written.
struct written_cell {
  static constexpr std::size_t longest = 31;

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

/// Gathers a row's cells, each with the comma after it, and appends them to the text a few hundred bytes at a time.
class csv_cells {
public:
  csv_cells(std::string& out, written_cells& written, std::size_t first_place) noexcept
      : out_(&out), written_(&written), number_place_(first_place) {}

  void text(std::string_view value) {
    if (is_plain_csv_text(value)) {
      word(value);
      return;
    }
    flush();
    append_csv_text(*out_, value);
    end_cell(0);
  }
  void word(std::string_view value) {
    if (value.size() > written_cell::longest) {
      flush();
      out_->append(value);
      end_cell(0);
      return;
    }
    std::ranges::copy(value, next());
    end_cell(value.size());
  }
  void flags(flag_set raised) {
    written_->scratch.clear();
    append_flags(written_->scratch, raised);
    word(written_->scratch);
  }
  void time(timestamp value) { put(written_->times[time_place_++ % written_->times.size()], value, append_time); }
  void number(std::optional<double> value) {
    const std::size_t place = number_place_++ % written_cells::most_numbers;
    value ? put(written_->numbers[place], *value, append_number) : end_cell(0);
  }
  void count(std::optional<std::uint64_t> value) {
    const char* const end = value ? std::to_chars(next(), next() + written_cell::longest, *value).ptr : next();
    end_cell(static_cast<std::size_t>(end - next()));
  }
  void end_row() {
    flush();
    out_->back() = '\n';
  }

private:
  [[nodiscard]] char* next() noexcept { return buffer_.data() + used_; }

  template <class Value> void put(written_cell& cell, Value value, void (*append)(std::string&, Value)) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    if (cell.size == 0 || cell.bits != bits) {
      std::string& fresh = written_->scratch;
      fresh.clear();
      append(fresh, value);
      cell.bits = bits;
      cell.size = static_cast<std::uint8_t>(fresh.copy(cell.text.data(), cell.text.size()));
    }
    std::memcpy(next(), cell.text.data(), cell.text.size());  // A fixed size needs no call.
    end_cell(cell.size);
  }

  /// Leaves room for the longest cell and its comma.
  void end_cell(std::size_t size) {
    used_ += size;
    buffer_[used_++] = ',';
    if (used_ + written_cell::longest >= buffer_.size()) flush();
  }

  void flush() {
    out_->append(buffer_.data(), used_);
    used_ = 0;
  }

  std::string* out_;
  written_cells* written_;
  std::size_t number_place_;
  std::size_t time_place_ = 0;
  std::size_t used_ = 0;
  std::array<char, 512> buffer_;
};

}  // namespace

void append_csv_header(std::string& out, const estimate_columns& columns, const sweep_tags& tags) {
  for (const estimate_columns::column& each : columns.all(tags)) out += each.name + ',';
  out.back() = '\n';
}

void append_csv_row(std::string& out, const estimate_columns& columns, const solve_result& solve,
                    const sweep_tags& tags) {
  csv_cells cells(out, written_by_this_thread(), solve.series_index * columns.size());
  cells.text(solve.series);
  for (const auto& [key, value] : tags) cells.text(value);
  columns.write(solve, cells);
  cells.end_row();
}

}  // namespace tickfit
