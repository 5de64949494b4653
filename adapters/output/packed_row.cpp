#include "adapters/output/packed_row.hpp"

#include <limits>

namespace tickfit {
namespace {

/// Gathers a row's cells, and appends them a few hundred bytes at a time.
class packed_cells {
public:
  explicit packed_cells(std::string& out) noexcept : out_(&out) {}

  void text(std::string_view value) {
    put(static_cast<std::uint32_t>(value.size()));
    if (used_ + value.size() > buffer_.size()) {
      flush();
      out_->append(value);
      return;
    }
    std::ranges::copy(value, buffer_.data() + used_);
    used_ += value.size();
  }
  void word(std::string_view value) { text(value); }
  void flags(flag_set raised) {
    std::string names;
    append_flags(names, raised);
    text(names);
  }
  void time(timestamp value) { put(std::int64_t{value.time_since_epoch().count()}); }
  void number(std::optional<double> value) { put(value.value_or(std::numeric_limits<double>::quiet_NaN())); }
  void count(std::optional<std::uint64_t> value) {
    put(value ? static_cast<std::int64_t>(*value) : packed_row::no_count);
  }
  void flush() {
    out_->append(buffer_.data(), used_);
    used_ = 0;
  }

private:
  template <class Value> void put(Value value) {
    if (used_ + sizeof value > buffer_.size()) flush();
    std::memcpy(buffer_.data() + used_, &value, sizeof value);
    used_ += sizeof value;
  }

  std::string* out_;
  std::size_t used_ = 0;
  std::array<char, 512> buffer_;
};

}  // namespace

void packed_row::append(std::string& out, const estimate_columns& columns, const solve_result& solve) {
  packed_cells cells(out);
  cells.text(solve.series);
  columns.write(solve, cells);
  cells.flush();
}

}  // namespace tickfit
