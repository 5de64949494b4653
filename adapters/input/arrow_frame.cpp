#include "adapters/input/arrow_frame.hpp"

#include "adapters/input/arrow_abi.hpp"
#include "adapters/input/arrow_column.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <deque>
#include <fmt/format.h>
#include <system_error>
#include <utility>

namespace tickfit {
namespace {

/// Releases one of the interface's structs.
template <class Struct> struct arrow_owner {
  arrow_owner() = default;
  explicit arrow_owner(Struct& other) : held(other) { other.release = nullptr; }
  ~arrow_owner() {
    if (held.release != nullptr) held.release(&held);
  }
  arrow_owner(const arrow_owner&) = delete;
  arrow_owner& operator=(const arrow_owner&) = delete;

  Struct held{};
};

/// pandas saves a column under two headers as "('Close', 'AAPL')". Any other name has an empty second header.
std::pair<std::string, std::string> two_headers_of(std::string_view name) {
  constexpr std::string_view between = "', '";
  std::string_view inner = name;
  if (!consume(inner, "('") || !inner.ends_with("')")) return {std::string(name), ""};
  inner.remove_suffix(2);
  const std::size_t at = inner.find(between);
  if (at == std::string_view::npos || at != inner.rfind(between)) return {std::string(name), ""};
  return {std::string(inner.substr(0, at)), std::string(inner.substr(at + between.size()))};
}

class arrow_frame final : public data_frame {
public:
  arrow_frame(ArrowArrayStream& stream, std::string path, std::size_t inputs)
      : path_(std::move(path)), stream_(stream) {
    check(stream_.held.get_schema(&stream_.held, &schema_.held));
    is_table_ = std::string_view{schema_.held.format} == "+s";
    name_columns();
    most_rows_ = rows_per_part(names.size(), inputs);
    next_part();
  }

  frame_column column(std::size_t place, std::size_t count) override {
    const std::int64_t child = children_[place];
    arrow_column& made = columns_.emplace_back(type_of(child), path_);
    auto wanted = static_cast<std::int64_t>(count);
    for (const slice& each : part_) {
      const ArrowArray& batch = each.batch->held;
      const std::int64_t taken = std::min(wanted, each.count);
      if (taken == 0) break;
      made.append(is_table_ ? *batch.children[child] : batch, each.first + (is_table_ ? batch.offset : 0), taken);
      wanted -= taken;
    }
    return made.finish();
  }

  bool next_part() override {
    if (!find_rows()) return false;
    columns_.clear();
    part_.clear();
    for (rows = 0; rows < most_rows_ && find_rows();) {
      const std::int64_t count = std::min(rest_.count, static_cast<std::int64_t>(most_rows_ - rows));
      part_.push_back({rest_.batch, rest_.first, count});
      rest_.first += count;
      rest_.count -= count;
      rows += static_cast<std::size_t>(count);
    }
    return true;
  }

private:
  struct slice {
    std::shared_ptr<arrow_owner<ArrowArray>> batch;
    std::int64_t first = 0;
    std::int64_t count = 0;
  };

  [[nodiscard]] const ArrowSchema& type_of(std::int64_t child) const noexcept {
    return is_table_ ? *schema_.held.children[child] : schema_.held;
  }

  /// An unnamed index of pandas comes first, as in a CSV, unless it only numbers the rows.
  void name_columns() {
    using enum frame_column::kind;
    std::ptrdiff_t index_levels = 0;
    for (std::int64_t child = 0; child < (is_table_ ? schema_.held.n_children : 1); ++child) {
      const ArrowSchema& type = type_of(child);
      auto [name, ticker] = two_headers_of(type.name != nullptr ? type.name : "");
      if (!is_table_ && name.empty()) name = "price";
      std::ptrdiff_t place = std::ssize(names);
      if (name.starts_with("__index_level_") || name == "__null_dask_index__") {
        const frame_column::kind holds = arrow_column(type, path_).holds();
        if (holds == integers) continue;
        name = holds == local_times || holds == utc_times ? "time" : "";
        place = index_levels++;
      }
      names.insert(names.begin() + place, name);
      tickers.insert(tickers.begin() + place, ticker);
      children_.insert(children_.begin() + place, child);
    }
    if (std::ranges::all_of(tickers, &std::string::empty)) tickers.clear();
    order_headers();
  }

  /// False at the end of the stream.
  bool find_rows() {
    while (rest_.count == 0 && !ended_) {
      rest_ = {std::make_shared<arrow_owner<ArrowArray>>()};
      check(stream_.held.get_next(&stream_.held, &rest_.batch->held));
      ended_ = rest_.batch->held.release == nullptr;
      if (!ended_) rest_.count = rest_.batch->held.length;
    }
    return !ended_;
  }

  void check(int code) {
    if (code == 0) return;
    const char* const cause = stream_.held.get_last_error(&stream_.held);
    throw data_error(path_ + ": " + (cause != nullptr ? printable(cause) : std::generic_category().message(code)));
  }

  std::string path_;
  arrow_owner<ArrowArrayStream> stream_;
  arrow_owner<ArrowSchema> schema_;
  bool is_table_ = true;                // rather than one bare column
  std::vector<std::int64_t> children_;  // for each column, its place in the schema
  std::size_t most_rows_ = 0;
  std::vector<slice> part_;
  slice rest_;  // of the newest batch
  bool ended_ = false;
  std::deque<arrow_column> columns_;  // hold the arrays of this part
};

}  // namespace

std::size_t rows_per_part(std::size_t columns, std::size_t inputs) noexcept {
  constexpr std::size_t most_rows = 65'536;
  constexpr std::size_t rows_of_a_head = 2048;
  constexpr std::size_t most_cells = std::size_t{1} << 22U;
  const std::size_t rows_alone = std::clamp<std::size_t>(most_cells / std::max<std::size_t>(columns, 1), 1, most_rows);
  const std::size_t rows_shared = most_cells / std::max<std::size_t>(columns * inputs, 1);
  return std::min(rows_alone, std::max(rows_shared, rows_of_a_head));
}

std::shared_ptr<data_frame> make_arrow_frame(ArrowArrayStream& stream, const std::string& path, std::size_t inputs) {
  return std::make_shared<arrow_frame>(stream, path, inputs);
}

}  // namespace tickfit
