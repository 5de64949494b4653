#include "adapters/input/column_checks.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tickfit {
namespace {

bool is_among(const std::string& word, std::string_view spaced_words) {
  return spaced_words.find(' ' + word + ' ') != std::string_view::npos;
}

bool marks_book_events(const column_finder& columns, std::size_t each) {
  const std::string name = plain_name(columns.names[each]);
  if (is_among(name, " issnapshot updatetype firstupdateid ")) return true;
  const bool is_action = columns.role(each) == column_role::action;
  if (!is_action && !is_among(name, " type event eventtype msgtype messagetype ticktype ")) return false;
  return std::ranges::any_of(columns.table().values(each), [is_action](std::string_view cell) {
    const std::string word = lower_case(cell);
    return is_among(word, " add cancel delete insert modify remove bid ask best_bid best_ask ") ||
           (is_action && is_among(word, " a c m d new update "));
  });
}

/// Whether a pointer such as /bids/0/price has a neighbour /bids/1/price.
bool has_next_element(const column_finder& columns, std::string pointer) {
  const std::size_t index = pointer.find("/0/");
  return index != std::string::npos && std::ranges::count(columns.names, pointer.replace(index, 3, "/1/")) > 0;
}

bool may_tell_series_apart(const column_finder& columns, std::size_t each) {
  const column_role role = columns.role(each);
  if (columns.taken(each) || each == columns.chosen.contract) return false;
  if (role == column_role::symbol || role == column_role::venue) return true;
  return role == column_role::unknown &&
         (columns.kind(each) == cell_kind::text || columns.kind(each) == cell_kind::date);
}

/// The sum of the sizes of the moves from earlier rows, and how many more prices have such a move than have none.
std::pair<double, std::ptrdiff_t> travel_of(std::span<const double> prices, std::span<const std::size_t> rows_before) {
  double distance = 0;
  std::ptrdiff_t lead = 0;
  for (std::size_t row = 0; row < prices.size(); ++row) {
    const double before = prices[rows_before[row]];
    const double size = std::max(std::abs(prices[row]), std::abs(before));
    if (size > 0 && !std::isnan(prices[row] + before)) distance += std::abs(prices[row] - before) / size;
    if (!std::isnan(prices[row])) lead += rows_before[row] == row ? -1 : 1;
  }
  return {distance, lead};
}

}  // namespace

void refuse_book_events(const column_finder& columns) {
  const std::size_t price = columns.chosen.prices.front().column;
  if (has_next_element(columns, columns.names[price])) {
    throw data_error(fmt::format("{}: {} is one of several in an array; give --bid and --ask for the top of a book, or "
                                 "--price with * in place of the index to read every element",
                                 columns.place, columns.title(price)));
  }
  for (std::size_t each = 0; each < columns.width(); ++each) {
    if (!marks_book_events(columns, each)) continue;
    throw data_error(fmt::format("{0}: by {1}, the rows are orders or changes to a book, whose prices are not the "
                                 "market's; pick the trades with --where {1}=VALUE, or give --price to read all rows",
                                 columns.place, columns.title(each)));
  }
}

void refuse_mixed_series(const column_finder& columns) {
  constexpr double jump_ratio = 5;
  const column_choice& chosen = columns.chosen;
  const std::vector<double> prices =
      columns.numbers(chosen.prices.empty() ? chosen.bid.value_or(0) : chosen.prices.front().column);
  const double as_one = travel_of(prices, columns.rows_before()).first;
  for (std::size_t each = 0; each < columns.width(); ++each) {
    if (!may_tell_series_apart(columns, each)) continue;
    const auto [apart, lead] = travel_of(prices, columns.rows_before(each));
    if (lead <= 0 || as_one <= jump_ratio * apart) continue;
    throw data_error(fmt::format(
        "{}: column {} ({}) seems to tell series apart; give {} {}, or --name to read all rows as one series",
        columns.place, each + 1, printable(columns.names[each]), chosen.symbol ? "--venue" : "--symbol", each + 1));
  }
}

void refuse_price_outside(const column_finder& columns, const std::string& low, const std::string& high) {
  const std::size_t price = columns.chosen.prices.front().column;
  const std::vector<double> prices = columns.numbers(price);
  const std::vector<double> lows = columns.numbers(columns.named(low, "low"));
  const std::vector<double> highs = columns.numbers(columns.named(high, "high"));
  std::size_t outside = 0;
  for (std::size_t row = 0; row < prices.size(); ++row)
    outside += std::size_t{prices[row] < lows[row] || prices[row] > highs[row]};
  if (10 * outside <= prices.size()) return;
  throw data_error(
      fmt::format("{}: {} does not lie between {} and {}, so it is not a bar's close; give --time and --price",
                  columns.place, columns.title(price), printable(low), printable(high)));
}

}  // namespace tickfit
