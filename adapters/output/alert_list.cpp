#include "adapters/output/alert_list.hpp"

#include "adapters/output/text_grid.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/format.h>
#include <simdjson.h>

namespace tickfit {

bool alert_list::add(std::string_view payload) {
  simdjson::dom::parser parser;
  const auto root = parser.parse(payload.data(), payload.size());
  std::vector<std::string> row;
  for (const std::string_view key : {"time", "series", "kind", "state", "text"}) {
    std::string_view text;
    if (root[key].get(text) != simdjson::SUCCESS) return false;
    row.push_back(key == "time" ? short_time(printable(text)) : printable(text));
  }
  ++count_;
  rows_.push_back(std::move(row));
  if (rows_.size() > most_kept_) rows_.pop_front();
  return true;
}

std::string alert_list::newest_line() const {
  return fmt::format("alert: {}", fmt::join(rows_.back(), "  "));
}

std::string alert_list::render() const {
  if (rows_.empty()) return {};
  const std::string which =
      count_ > rows_.size() ? fmt::format(": the last {} of {}", rows_.size(), with_commas(count_)) : "";
  return fmt::format("\nalerts{}\n{}", which, aligned({rows_.begin(), rows_.end()}, SIZE_MAX));
}

}  // namespace tickfit
