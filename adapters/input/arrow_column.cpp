#include "adapters/input/arrow_column.hpp"

#include "adapters/input/arrow_abi.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <utility>

namespace tickfit {
namespace {

__extension__ using arrow_int128 = __int128;

/// Buffers need not be aligned.
template <class Value> Value arrow_item(const void* buffer, std::int64_t place) noexcept {
  Value value{};
  std::memcpy(&value, static_cast<const char*>(buffer) + place * std::int64_t{sizeof value}, sizeof value);
  return value;
}

template <class Value> Value arrow_value(const ArrowArray& array, std::int64_t row) noexcept {
  return arrow_item<Value>(array.buffers[1], array.offset + row);
}

bool arrow_bit(const void* bits, std::int64_t place) noexcept {
  return ((unsigned{arrow_item<std::uint8_t>(bits, place / 8)} >> static_cast<unsigned>(place % 8)) & 1U) != 0;
}

bool is_arrow_null(const ArrowArray& array, std::int64_t row) noexcept {
  return array.null_count != 0 && array.buffers[0] != nullptr && !arrow_bit(array.buffers[0], array.offset + row);
}

/// Calls `use` with a zero of the integer type that this format is stored as.
template <class Use> void with_arrow_integer(std::string_view format, Use use) {
  if (format == "c") return use(std::int8_t{});
  if (format == "C") return use(std::uint8_t{});
  if (format == "s") return use(std::int16_t{});
  if (format == "S") return use(std::uint16_t{});
  if (format == "i" || format == "tdD" || format == "tts" || format == "ttm") return use(std::int32_t{});
  if (format == "I") return use(std::uint32_t{});
  if (format == "L") return use(std::uint64_t{});
  return use(std::int64_t{});
}

void append_arrow_integers(std::vector<std::int64_t>& out, std::string_view format, const ArrowArray& array,
                           std::int64_t first, std::int64_t count) {
  const std::size_t start = out.size();
  out.resize(start + static_cast<std::size_t>(count));
  std::int64_t* const values = out.data() + start;
  if (count == 0) return;
  with_arrow_integer(
      format, [=, stored = array.buffers[1], from = array.offset + first]<class Stored>(Stored /*zero*/) {
        for (std::int64_t i = 0; i < count; ++i) {
          const auto value = arrow_item<Stored>(stored, from + i);
          values[i] = std::in_range<std::int64_t>(value) ? static_cast<std::int64_t>(value) : frame_column::missing;
        }
      });
  for (std::int64_t i = 0; array.null_count != 0 && i < count; ++i) {
    if (is_arrow_null(array, first + i)) values[i] = frame_column::missing;
  }
}

/// Replaces the entries from `start` on by a row for each of the places among them.
template <class Value>
void spread_entries(std::vector<Value>& column, std::size_t start, std::span<const std::int64_t> places) {
  const std::vector<Value> entries(column.begin() + static_cast<std::ptrdiff_t>(start), column.end());
  column.resize(start + places.size());
  std::ranges::transform(places, column.data() + start,
                         [&entries](std::int64_t place) { return entries[static_cast<std::size_t>(place)]; });
}

/// Of a format such as "d:18,4" or "d:9,2,32".
struct arrow_decimal {
  explicit arrow_decimal(std::string_view format) {
    const std::vector<std::string> parts = split_list(format);
    scale = std::stoi(parts.at(1));
    if (parts.size() > 2) bits = std::stoi(parts[2]);
    divisor = std::pow(10.0, scale);
  }

  /// The digits without their point. Empty if they are null, or need more than 128 bits.
  [[nodiscard]] std::optional<arrow_int128> digits(const ArrowArray& array, std::int64_t row) const noexcept {
    if (is_arrow_null(array, row)) return std::nullopt;
    if (bits == 32) return arrow_value<std::int32_t>(array, row);
    if (bits == 64) return arrow_value<std::int64_t>(array, row);
    if (bits == 128) return arrow_value<arrow_int128>(array, row);
    const auto [low, high] = arrow_value<std::array<arrow_int128, 2>>(array, row);
    return high == (low < 0 ? -1 : 0) ? std::optional{low} : std::nullopt;
  }

  /// The nearest double, as its text would give. A quotient is that only if both its terms are exact.
  [[nodiscard]] double number(arrow_int128 whole) const {
    constexpr std::int64_t largest_exact = std::int64_t{1} << 53U;
    constexpr int largest_exact_power = 22;
    if (whole >= -largest_exact && whole <= largest_exact && scale >= 0 && scale <= largest_exact_power)
      return static_cast<double>(static_cast<std::int64_t>(whole)) / divisor;
    const std::string text = fmt::format("{}e{}", whole, -scale);
    double value = NAN;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  }

  int scale = 0;
  int bits = 128;
  double divisor = 1;
};

double from_half_float(unsigned bits) noexcept {
  const auto exponent = static_cast<int>((bits >> 10U) & 31U);
  const unsigned fraction = bits & 1023U;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return (bits >> 15U) != 0 ? -size : size;
}

template <class Offset> std::string_view arrow_string(const ArrowArray& array, std::int64_t row) noexcept {
  const auto begin = arrow_value<Offset>(array, row);
  const auto length = static_cast<std::size_t>(arrow_value<Offset>(array, row + 1) - begin);
  return {static_cast<const char*>(array.buffers[2]) + begin, length};
}

/// A view is a length, and then either the text or its first four bytes, its buffer and its offset there.
std::string_view arrow_string_view(const ArrowArray& array, std::int64_t row) noexcept {
  constexpr std::int64_t view_bytes = 16;
  constexpr std::size_t longest_inline = 12;
  const char* const view = static_cast<const char*>(array.buffers[1]) + (array.offset + row) * view_bytes;
  const auto length = static_cast<std::size_t>(arrow_item<std::int32_t>(view, 0));
  if (length <= longest_inline) return {view + sizeof(std::int32_t), length};
  const void* const buffer = array.buffers[2 + arrow_item<std::int32_t>(view, 2)];
  return {static_cast<const char*>(buffer) + arrow_item<std::int32_t>(view, 3), length};
}

std::string_view arrow_truth(const ArrowArray& array, std::int64_t row) noexcept {
  return arrow_bit(array.buffers[1], array.offset + row) ? "True" : "False";
}

using arrow_text_reader = std::string_view (*)(const ArrowArray&, std::int64_t);

/// Null if the format has no text.
arrow_text_reader text_reader_for(std::string_view format) noexcept {
  if (format == "u" || format == "z") return arrow_string<std::int32_t>;
  if (format == "U" || format == "Z") return arrow_string<std::int64_t>;
  if (format == "vu" || format == "vz") return arrow_string_view;
  return format == "b" ? arrow_truth : nullptr;
}

/// Metadata is a count of pairs, and then each key and value after its length.
std::string_view arrow_metadata(const ArrowSchema& type, std::string_view key) noexcept {
  if (type.metadata == nullptr) return {};
  const char* next = type.metadata + sizeof(std::int32_t);
  const auto take = [&next] {
    const std::string_view text(next + sizeof(std::int32_t), arrow_item<std::uint32_t>(next, 0));
    next += sizeof(std::int32_t) + text.size();
    return text;
  };
  for (auto pairs = arrow_item<std::int32_t>(type.metadata, 0); pairs > 0; --pairs) {
    const std::string_view name = take();
    const std::string_view value = take();
    if (name == key) return value;
  }
  return {};
}

/// The type of the values, under any dictionary or runs.
const ArrowSchema& arrow_value_type(const ArrowSchema& type) noexcept {
  const ArrowSchema* inner = &type;
  while (inner->dictionary != nullptr || std::string_view{inner->format} == "+r")
    inner = inner->dictionary != nullptr ? inner->dictionary : inner->children[1];
  return *inner;
}

std::int64_t first_day_of_month(std::int64_t months_from_1970) noexcept {
  using namespace std::chrono;
  return sys_days{(1970y / January + months{months_from_1970}) / 1}.time_since_epoch().count();
}

}  // namespace

arrow_column::arrow_column(const ArrowSchema& type, const std::string& origin) : type_(&type) {
  using enum frame_column::kind;
  const std::string_view format = arrow_value_type(type).format;
  if (arrow_metadata(type, "ARROW:extension:name") == "pandas.period" && format == "l") {
    std::string_view frequency = arrow_metadata(type, "ARROW:extension:metadata");  // {"freq": "D"}
    frequency = frequency.substr(0, frequency.rfind('"'));
    choose_periods(frequency.substr(frequency.rfind('"') + 1), origin);
  } else if (format.starts_with("d:")) {
    column_.holds = arrow_decimal(format).scale == 0 ? integers : numbers;
  } else if (format.starts_with('t') && !format.starts_with("ti")) {
    choose_times(format);
  } else if (format.find_first_of("efg") == 0) {
    column_.holds = numbers;
  } else {
    column_.holds = format.find_first_of("cCsSiIlL") == 0 ? integers : labels;
  }
}

void arrow_column::choose_times(std::string_view format) {
  using namespace std::chrono_literals;
  using enum frame_column::kind;
  constexpr std::array<duration, 5> units{24h, 1s, 1ms, 1us, 1ns};
  column_.unit = units.at(std::string_view{"Dsmun"}.find(format.at(2)));
  if (format.starts_with("td")) {
    column_.holds = local_times;
    if (format == "tdm") to_days_ = [](std::int64_t milliseconds) { return milliseconds / (24h / 1ms); };
    column_.unit = 24h;
  } else if (format.starts_with("ts")) {
    const std::string_view zone_name = format.substr(format.find(':') + 1);
    column_.holds = zone_name.empty() ? local_times : utc_times;
    if (!zone_name.empty() && zone_name != "UTC") column_.labels.emplace_back(zone_name);
  } else {
    column_.holds = clocks;
  }
}

/// pandas numbers periods from the one that begins 1970. Each is read as its start.
void arrow_column::choose_periods(std::string_view frequency, const std::string& origin) {
  using namespace std::chrono_literals;
  constexpr auto last_days =
      std::to_array<std::string_view>({"W-SUN", "W-MON", "W-TUE", "W-WED", "W-THU", "W-FRI", "W-SAT"});
  constexpr std::int64_t start_of_week_zero = -10;  // in days from 1970, if weeks end on Sunday
  constexpr std::int64_t furthest = 100'000;        // Later periods are out of range, and must not overflow.
  const auto in_months = [](std::int64_t months) {
    return [months](std::int64_t count) {
      return first_day_of_month(std::clamp(count, -furthest / months, furthest / months) * months);
    };
  };
  column_.holds = frame_column::kind::local_times;
  column_.unit = 24h;
  if (const std::int64_t last_day = std::ranges::find(last_days, frequency) - last_days.begin(); last_day < 7) {
    to_days_ = [last_day](std::int64_t weeks) {
      return 7 * std::clamp(weeks, -furthest, +furthest) + start_of_week_zero + last_day;
    };
  } else if (frequency == "M" || frequency == "ME") {
    to_days_ = in_months(1);
  } else if (frequency == "Q-DEC" || frequency == "QE-DEC") {
    to_days_ = in_months(3);
  } else if (frequency == "Y-DEC" || frequency == "YE-DEC" || frequency == "A-DEC") {
    to_days_ = in_months(12);
  } else if (frequency == "h" || frequency == "H") {
    column_.unit = 1h;
  } else if (frequency == "min" || frequency == "T") {
    column_.unit = 1min;
  } else if (frequency == "s" || frequency == "S") {
    column_.unit = 1s;
  } else if (frequency != "D") {
    throw data_error(fmt::format("{}: cannot date periods of '{}'; save them as times, by pandas' to_timestamp", origin,
                                 printable(frequency)));
  }
}

// NOLINTBEGIN(misc-no-recursion): it goes only as deep as the type
void arrow_column::append(const ArrowSchema& type, const ArrowArray& array, std::int64_t first, std::int64_t count) {
  const std::string_view format = type.format;
  if (type.dictionary != nullptr) {
    append_coded(type, array, first, count);
  } else if (format == "+r") {
    append_runs(type, array, first, count);
  } else if (column_.holds == frame_column::kind::labels) {
    append_labels(format, array, first, count);
  } else if (column_.holds == frame_column::kind::numbers) {
    append_numbers(format, array, first, count);
  } else if (format.starts_with("d:")) {
    const arrow_decimal decimal(format);
    for (std::int64_t row = first; row < first + count; ++row) {
      const arrow_int128 whole = decimal.digits(array, row).value_or(frame_column::missing);
      integers_.push_back(whole > INT64_MIN && whole <= INT64_MAX ? static_cast<std::int64_t>(whole)
                                                                  : frame_column::missing);
    }
  } else {
    append_arrow_integers(integers_, format, array, first, count);
  }
}

/// Only the entries of the dictionary that these rows use are read, each once.
void arrow_column::append_coded(const ArrowSchema& type, const ArrowArray& array, std::int64_t first,
                                std::int64_t count) {
  constexpr std::size_t unseen = SIZE_MAX;
  std::vector<std::int64_t> codes;
  append_arrow_integers(codes, type.format, array, first, count);
  // The values are gathered first: a missing one, and then each entry at its first use.
  const std::size_t start = size();
  append_missing();
  std::vector<std::size_t> places(static_cast<std::size_t>(array.dictionary->length), unseen);
  for (std::int64_t& code : codes) {
    if (static_cast<std::size_t>(code) >= places.size()) {
      code = 0;
      continue;
    }
    std::size_t& place = places[static_cast<std::size_t>(code)];
    if (place == unseen) [[unlikely]] {
      place = size() - start;
      append(*type.dictionary, *array.dictionary, code, 1);
    }
    code = static_cast<std::int64_t>(place);
  }
  column_.holds == frame_column::kind::numbers ? spread_entries(numbers_, start, codes)
                                               : spread_entries(integers_, start, codes);
}

void arrow_column::append_runs(const ArrowSchema& type, const ArrowArray& array, std::int64_t first,
                               std::int64_t count) {
  std::vector<std::int64_t> run_ends;
  append_arrow_integers(run_ends, type.children[0]->format, *array.children[0], 0, array.children[0]->length);
  std::int64_t row = array.offset + first;
  const std::int64_t end = row + count;
  for (std::int64_t run = 0; row < end; ++run) {
    const std::int64_t run_end = std::min(end, run_ends.at(static_cast<std::size_t>(run)));
    if (run_end <= row) continue;
    append(*type.children[1], *array.children[1], run, 1);
    while (++row < run_end) repeat(size() - 1);
  }
}
// NOLINTEND(misc-no-recursion)

void arrow_column::append_numbers(std::string_view format, const ArrowArray& array, std::int64_t first,
                                  std::int64_t count) {
  const std::size_t start = numbers_.size();
  numbers_.resize(start + static_cast<std::size_t>(count));
  const auto fill = [&, values = numbers_.data() + start](auto number_in) {
    for (std::int64_t i = 0; i < count; ++i) values[i] = is_arrow_null(array, first + i) ? NAN : number_in(first + i);
  };
  if (format == "g" && array.null_count == 0 && count > 0) {
    std::memcpy(&numbers_[start],
                static_cast<const char*>(array.buffers[1]) + (array.offset + first) * std::int64_t{sizeof(double)},
                static_cast<std::size_t>(count) * sizeof(double));
  } else if (format == "g") {
    fill([&array](std::int64_t row) { return arrow_value<double>(array, row); });
  } else if (format == "f") {
    fill([&array](std::int64_t row) { return double{arrow_value<float>(array, row)}; });
  } else if (format == "e") {
    fill([&array](std::int64_t row) { return from_half_float(arrow_value<std::uint16_t>(array, row)); });
  } else {
    fill([&array, decimal = arrow_decimal(format)](std::int64_t row) {
      const std::optional<arrow_int128> whole = decimal.digits(array, row);
      return whole ? decimal.number(*whole) : NAN;
    });
  }
}

void arrow_column::append_labels(std::string_view format, const ArrowArray& array, std::int64_t first,
                                 std::int64_t count) {
  const arrow_text_reader text_in = text_reader_for(format);
  for (std::int64_t row = first; row < first + count; ++row) {
    if (text_in == nullptr || is_arrow_null(array, row)) {
      append_missing();
      continue;
    }
    const auto [found, is_new] = label_places_.try_emplace(text_in(array, row), std::ssize(column_.labels));
    if (is_new) column_.labels.emplace_back(found->first);
    integers_.push_back(found->second);
  }
}

void arrow_column::append_missing() {
  if (column_.holds == frame_column::kind::numbers) {
    numbers_.push_back(NAN);
  } else {
    integers_.push_back(frame_column::missing);
  }
}

void arrow_column::repeat(std::size_t row) {
  if (column_.holds == frame_column::kind::numbers) {
    numbers_.push_back(numbers_[row]);
  } else {
    integers_.push_back(integers_[row]);
  }
}

frame_column arrow_column::finish() {
  if (to_days_) {
    for (std::int64_t& each : integers_) each = each == frame_column::missing ? each : to_days_(each);
  }
  label_places_.clear();
  column_.numbers = numbers_;
  column_.integers = integers_;
  return std::move(column_);
}

}  // namespace tickfit
