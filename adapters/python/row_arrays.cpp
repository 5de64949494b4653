#include "adapters/python/row_arrays.hpp"

#include <limits>

namespace tickfit::python {

void row_arrays::take(const result& made) {
  if (made.alert) alerts.push_back(made);
  if (!made.solve || made.solve->repeats) return;
  text(made.solve->series);
  columns_->write(*made.solve, *this);
  by_session.push_back(std::uint8_t{made.series->settings->by_session()});
  positions.push_back(static_cast<std::int64_t>(made.position));
}

void row_arrays::text(std::string_view value) {
  auto found = places_.find(value);
  if (found == places_.end()) {
    found = places_.emplace(value, std::ssize(labels)).first;
    labels.emplace_back(value);
  }
  integers.push_back(found->second);
}

void row_arrays::flags(flag_set raised) {
  std::string names;
  append_flags(names, raised);
  text(names);
}

void row_arrays::count(std::optional<std::uint64_t> value) {
  integers.push_back(value ? static_cast<std::int64_t>(*value) : no_count);
}

void row_arrays::number(std::optional<double> value) {
  numbers.push_back(value.value_or(std::numeric_limits<double>::quiet_NaN()));
}

}  // namespace tickfit::python
