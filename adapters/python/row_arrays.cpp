#include "adapters/python/row_arrays.hpp"

#include <bit>
#include <sys/mman.h>

namespace tickfit::python {
namespace {

/// Taking a large array's memory from the system, one small page at a time, costs more than filling it.
template <class Value> void reserve_in_huge_pages(std::vector<Value>& values, std::size_t count) {
  constexpr std::uintptr_t page = 4096;
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  values.reserve(count);
  const std::size_t bytes = values.capacity() * sizeof(Value);
  if (bytes < huge_page) return;
  char* const start = reinterpret_cast<char*>(values.data());
  const std::size_t to_page = -std::bit_cast<std::uintptr_t>(start) % page;
  static_cast<void>(madvise(start + to_page, bytes - to_page - page, MADV_HUGEPAGE));  // It is only advice.
}

}  // namespace

row_arrays::row_arrays(const estimate_columns& chosen) {
  const std::vector<estimate_columns::column> all = chosen.all();
  columns.reserve(all.size());
  for (const estimate_columns::column& each : all) columns.push_back({each.holds});
}

void row_arrays::take(const result& made, std::string_view row) {
  if (made.alert) alerts.push_back(made);
  if (row.empty()) return;
  packed_row cells(row);
  for (column& each : columns) {
    switch (each.holds) {
    case estimate_columns::kind::number: each.numbers.push_back(cells.number()); break;
    case estimate_columns::kind::text: add_text(each, cells.text()); break;
    default: each.integers.push_back(cells.integer());
    }
  }
  by_session.push_back(std::uint8_t{made.series->settings->by_session()});
  positions.push_back(static_cast<std::int64_t>(made.position));
}

void row_arrays::expect_more(double progress) {
  constexpr double least_progress = 1.0 / 64;  // before it, a guess may be wild
  constexpr double margin = 1.25;
  if (progress < least_progress || progress >= 1) return;
  const double likely = static_cast<double>(positions.size()) / progress;
  if (likely <= static_cast<double>(positions.capacity())) return;
  const auto rows = static_cast<std::size_t>(margin * likely);
  for (column& each : columns) {
    const bool is_number = each.holds == estimate_columns::kind::number;
    is_number ? reserve_in_huge_pages(each.numbers, rows) : reserve_in_huge_pages(each.integers, rows);
  }
  reserve_in_huge_pages(positions, rows);
}

void row_arrays::add_text(column& to, std::string_view value) {
  if (!to.integers.empty()) {
    const std::int64_t above = to.integers.back();
    if (labels[static_cast<std::size_t>(above)] == value) {
      to.integers.push_back(above);
      return;
    }
  }
  auto found = places_.find(value);
  if (found == places_.end()) {
    const std::int64_t place = std::ssize(labels);
    found = places_.emplace(labels.emplace_back(value), place).first;
  }
  to.integers.push_back(found->second);
}

}  // namespace tickfit::python
