#include "adapters/input/column_finder.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <fmt/format.h>

namespace tickfit {
namespace {

bool in_capitals(std::string_view name) {
  return !name.empty() && is_letter(name.front()) &&
         std::ranges::none_of(name, [](char c) { return (c >= 'a' && c <= 'z') || c == '_' || c == ' '; });
}

}  // namespace

column_finder::column_finder(const table_shape& table, std::string where)
    : names(table.names), place(std::move(where)), table_(&table) {
  names.resize(table.kinds.size());
  std::ranges::transform(names, std::back_inserter(meanings), meaning_of);
  recognise_tickers();
  doubt_names();
}

/// In a table with a column for each ticker, MID, LOW or COIN is one too.
void column_finder::recognise_tickers() {
  constexpr std::size_t longest_ticker = 4;
  std::vector<std::size_t> doubtful;
  std::size_t tickers = 0;
  bool case_tells = false;
  for (std::size_t each = 0; each < width(); ++each) {
    const bool is_number = kind(each) == cell_kind::number || kind(each) == cell_kind::missing;
    if (!is_number || (each == 0 && role(each) >= column_role::time && role(each) <= column_role::bar_end)) {
      if (role(each) == column_role::symbol) return;
      case_tells = case_tells || !in_capitals(names[each]);
    } else if (role(each) == column_role::unknown) {
      tickers += std::size_t{in_capitals(names[each])};
    } else if (in_capitals(names[each]) && names[each].size() <= longest_ticker) {
      doubtful.push_back(each);
    } else if (role(each) >= column_role::symbol && role(each) <= column_role::open) {
      return;
    }
  }
  if (tickers < doubtful.size() || tickers < (case_tells ? 1U : 2U)) return;
  for (const std::size_t each : doubtful) meanings[each] = {};
}

/// Sets aside what a header suggests where the cells, or the place in a JSON record, say otherwise.
void column_finder::doubt_names() {
  const auto in_array = [this](std::size_t each) { return names[each].find("/*") != std::string::npos; };
  const auto is_fraction = [](double value) { return std::isfinite(value) && value != std::floor(value); };
  std::vector<column_role> roles_in_arrays;
  for (std::size_t each = 0; each < width(); ++each) {
    if (names[each].ends_with("/S") && kind(each) == cell_kind::text &&
        std::ranges::none_of(meanings, [](const column_meaning& other) { return other.role == column_role::symbol; }))
      meanings[each] = {column_role::symbol, 0};
    if (role(each) == column_role::symbol && kind(each) == cell_kind::number &&
        (!may_number_symbols(names[each]) || std::ranges::any_of(numbers(each), is_fraction)))
      meanings[each] = {column_role::other, 0};
    if (in_array(each)) roles_in_arrays.push_back(role(each));
  }
  // What an element says of itself wins over what its message says.
  for (std::size_t each = 0; each < width(); ++each) {
    if (!in_array(each) && role(each) != column_role::unknown && std::ranges::count(roles_in_arrays, role(each)) > 0)
      meanings[each] = {column_role::other, 0};
  }
}

std::string column_finder::title(std::size_t each) const {
  return names[each].empty() ? fmt::format("column {}", each + 1) : printable(names[each]);
}

column_finder::column column_finder::find(const std::string& name) const {
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, '/' + name);
  if (found == names.end()) found = std::ranges::find(names, lower_case(name), lower_case);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  std::size_t number = 0;
  const std::string_view text = name;
  if (std::from_chars(text.begin(), text.end(), number).ptr == text.end())
    return number >= 1 && number <= width() ? column{number - 1} : std::nullopt;
  if (!plain_name(name).empty()) found = std::ranges::find(names, plain_name(name), plain_name);
  return found != names.end() ? column{found - names.begin()} : std::nullopt;
}

std::size_t column_finder::named(const std::string& name, std::string_view flag) const {
  if (const column found = find(name)) return *found;
  if (std::ranges::all_of(name, is_digit) || table_->names.empty()) {
    throw usage_error(
        fmt::format("{}: {} {}: give a column number from 1 to {}", place, flag, printable(name), width()));
  }
  const std::vector<std::string_view> choices(names.begin(), names.end());
  throw usage_error(fmt::format("{}: {} {}: no such column; the nearest is '{}'", place, flag, printable(name),
                                printable(nearest(name, choices))));
}

bool column_finder::taken(std::size_t each) const {
  const auto repeats_contract = [&](const table_shape::row& cells) {
    return chosen.contract && cells[each] == cells[*chosen.contract];
  };
  const std::array single{chosen.time, chosen.date, chosen.end_time, chosen.symbol, chosen.venue};
  return std::ranges::count(single, column{each}) > 0 ||
         (chosen.contract && std::ranges::all_of(table_->rows, repeats_contract)) ||
         std::ranges::count(chosen.prices, each, &column_choice::price_column::column) > 0;
}

column_finder::column column_finder::best(column_role wanted) const {
  const bool is_value = wanted >= column_role::close && wanted <= column_role::open;
  column found;
  for (std::size_t each = 0; each < width(); ++each) {
    if (role(each) != wanted || taken(each)) continue;
    const bool fits =
        is_value ? kind(each) != cell_kind::date && kind(each) != cell_kind::clock : kind(each) != cell_kind::missing;
    if (fits && (!found || meanings[each].rank < meanings[*found].rank)) found = each;
  }
  return found;
}

column_finder::column column_finder::first_of(cell_kind wanted) const {
  for (std::size_t each = 0; each < width(); ++each) {
    // A split of 1:10 looks like a time, and a contract of 2024-03 like a date.
    if (kind(each) == wanted && role(each) != column_role::split && each != chosen.contract) return each;
  }
  return {};
}

std::vector<double> column_finder::numbers(std::size_t each) const {
  std::vector<double> values;
  values.reserve(table_->rows.size());
  for (const table_shape::row& cells : table_->rows) {
    double value = 0;
    const bool read = read_number(cells[each], '.', value) || read_number(cells[each], ',', value);
    values.push_back(read && std::isfinite(value) ? value : NAN);
  }
  return values;
}

std::vector<std::size_t> column_finder::rows_before(column split) const {
  std::map<std::array<std::string_view, 3>, std::size_t> latest;
  std::vector<std::size_t> before;
  before.reserve(table_->rows.size());
  for (const table_shape::row& cells : table_->rows) {
    const auto cell = [&cells](column each) { return each ? std::string_view{cells[*each]} : std::string_view{}; };
    const std::size_t row = before.size();
    std::size_t& known = latest.try_emplace({cell(chosen.symbol), cell(chosen.venue), cell(split)}, row).first->second;
    before.push_back(known);
    known = row;
  }
  return before;
}

}  // namespace tickfit
