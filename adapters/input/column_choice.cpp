#include "adapters/input/column_choice.hpp"

#include "adapters/input/column_checks.hpp"
#include "adapters/input/split_ratio.hpp"
#include "adapters/input/time_column.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <map>
#include <set>

namespace tickfit {
namespace {

class column_chooser : column_finder {
public:
  using column_finder::column_finder;

  column_choice choose(const read_options& options) {
    const record_layout& wanted = options.fields;
    const bool values_named = !wanted.price.empty() || !wanted.bid.empty();
    refuse_misshapen(values_named);
    take_named(wanted);
    if (wanted.time != "none") choose_time(*this, wanted);
    if (!values_named) choose_values();
    if (chosen.prices.size() > 1) name_prices_apart();
    if (wanted.time.empty()) choose_own_times(*this);
    choose_companions();
    const column_role price = chosen.prices.empty() ? column_role::unknown : role(chosen.prices.front().column);
    chosen.is_close = price == column_role::close || price == column_role::adjusted_close;
    chosen.has_open = opens_vary();

    if (chosen.prices.size() == 1 && !options.low.empty()) refuse_price_outside(*this, options.low, options.high);
    if (chosen.prices.size() > 1 || !wanted.where.empty()) return chosen;
    if (!values_named && price == column_role::price) refuse_book_events(*this);
    if (wanted.name.empty() && wanted.venue.empty()) refuse_mixed_series(*this);
    return chosen;
  }

private:
  void refuse_misshapen(bool values_named) const {
    if (table().names.empty() && width() > 1 && !values_named) {
      throw data_error(fmt::format(
          "{}: there is no header to say what the columns are. The first row is\n  {}\n"
          "Give column numbers, as in --time 1 --price 2 (or --bid 2 --ask 3), or a --layout that `tickfit layouts` "
          "lists",
          place,
          printable(fmt::format("{}", fmt::join(table().rows.front(), std::string_view{&table().separator, 1})))));
    }
    if (!table().names.empty() && table().min_columns > table().names.size()) {
      throw data_error(fmt::format("{}: the header has {} columns but the rows have {}; if commas are also decimal "
                                   "marks, save the file with semicolons",
                                   place, table().names.size(), table().min_columns));
    }
  }

  void take_named(const record_layout& wanted) {
    if (!wanted.contract.empty()) chosen.contract = named(wanted.contract, "--contract");
    if (!wanted.venue.empty()) chosen.venue = named(wanted.venue, "--venue");
    if (wanted.name.empty())
      chosen.symbol = wanted.symbol.empty() ? best(column_role::symbol) : named(wanted.symbol, "--symbol");
    const bool one_name = !wanted.price.empty() && std::ranges::count(names, wanted.price) > 0;
    for (const std::string& name : one_name ? std::vector{wanted.price} : split_list(wanted.price)) {
      const std::size_t price = named(name, "--price");
      chosen.prices.push_back({price, symbol_of(price)});
    }
    for (const auto& [field, values] : wanted.where) {
      const bool may_be_absent = std::ranges::count(values, "") > 0;
      chosen.conditions.push_back(may_be_absent ? find(field) : named(field, "--where"));
    }
    if (!wanted.seq.empty()) chosen.seq = named(wanted.seq, "seq");
    if (wanted.bid.empty() != wanted.ask.empty()) throw usage_error("--bid and --ask go together");
    if (wanted.bid.empty()) return;
    chosen.bid = named(wanted.bid, "--bid");
    chosen.ask = named(wanted.ask, "--ask");
  }

  /// Ticks may carry the day's opening price, but only bars have one each.
  [[nodiscard]] bool opens_vary() const {
    const column open = best(column_role::open);
    return open && (chosen.is_close || 100 * moves_of(*open) > table().rows.size());
  }

  /// Whether a column of a table with no price column is headed by a ticker. One that was listed late is blank so far.
  [[nodiscard]] bool names_a_symbol(std::size_t each) const {
    const bool may_hold_prices =
        kind(each) == cell_kind::number || (kind(each) == cell_kind::missing && !chosen.symbol);
    return may_hold_prices && role(each) == column_role::unknown && !taken(each) &&
           (!names[each].empty() || width() == 1);
  }

  /// One that holds numbers: yfinance adds an empty one for a symbol that it failed to fetch.
  [[nodiscard]] column adjusted_close() const {
    for (std::size_t each = 0; each < width(); ++each) {
      if (role(each) == column_role::adjusted_close && kind(each) == cell_kind::number) return each;
    }
    return {};
  }

  /// Splits are rare, unlike the values of a running factor.
  [[nodiscard]] bool holds_splits(std::size_t each) const {
    const auto marks_something = [](std::string_view cell) { return read_split_cell(cell) != 1.0; };
    const auto marks = static_cast<std::size_t>(std::ranges::count_if(table().values(each), marks_something));
    return marks <= 1 + table().rows.size() / 2;
  }

  /// The best column of a role under each ticker, which is empty if the header has none.
  [[nodiscard]] std::map<std::string_view, column> best_by_ticker(column_role wanted) const {
    std::map<std::string_view, column> found;
    for (std::size_t each = 0; each < width(); ++each) {
      if (role(each) != wanted || taken(each) || (wanted == column_role::split && !holds_splits(each))) continue;
      column& known = found[ticker_of(each)];
      if (!known || meanings[each].rank < meanings[*known].rank) known = each;
    }
    return found;
  }

  [[nodiscard]] std::string_view ticker_of(std::size_t each) const {
    return each < table().tickers.size() ? std::string_view{table().tickers[each]} : std::string_view{};
  }

  /// Finds the volume and the splits that go with each price.
  void choose_companions() {
    auto volumes = best_by_ticker(column_role::volume);
    auto splits = best_by_ticker(column_role::split);
    if (adjusted_close()) splits.clear();
    for (column_choice::price_column& price : chosen.prices) {
      if (chosen.prices.size() > 1 && role(price.column) == column_role::unknown) continue;
      price.volume = volumes[ticker_of(price.column)];
      price.split = splits[ticker_of(price.column)];
    }
  }

  /// How often a column's number differs from the symbol's one before.
  [[nodiscard]] std::size_t moves_of(std::size_t each) const {
    const std::vector<double> values = numbers(each);
    const std::vector<std::size_t> before = rows_before();
    std::size_t moves = 0;
    for (std::size_t row = 0; row < values.size(); ++row)
      moves += std::size_t{std::islessgreater(values[row], values[before[row]])};
    return moves;
  }

  /// Whether a price stands still beside one that moves, as yesterday's close does, or the last trade beside quotes.
  [[nodiscard]] bool is_stale(std::size_t price, std::size_t beside) const {
    constexpr std::size_t one_in = 50;
    constexpr std::size_t fewest_moves = 2;
    if (kind(price) == cell_kind::missing) return true;
    const std::size_t others = moves_of(beside);
    return others >= fewest_moves && moves_of(price) * one_in < others && !table().values(price).empty() &&
           2 * table().values(price).size() > table().rows.size();
  }

  void choose_values() {
    column price = best(column_role::price);
    if (const column close = best(column_role::close); close && (!price || kind(*price) == cell_kind::missing))
      price = close;
    if (const column adjusted = adjusted_close()) price = adjusted;
    const column bid = best(column_role::bid);
    const column ask = best(column_role::ask);
    if (bid && ask && (!price || best(column_role::action) || is_stale(*price, *bid))) {
      chosen.bid = bid;
      chosen.ask = ask;
      return;
    }
    if (!price) price = best(column_role::adjusted_close);
    if (const column last = best(column_role::last); last && (!price || is_stale(*price, *last))) price = last;
    if (!price) price = best(column_role::value);
    for (std::size_t each = 0; each < width(); ++each) {
      if (price ? names[each] == names[*price] : names_a_symbol(each)) chosen.prices.push_back({each, symbol_of(each)});
    }
    const auto is_blank = [this](const auto& each) { return kind(each.column) == cell_kind::missing; };
    const bool is_json = names.back().starts_with('/');
    if (chosen.prices.empty() || (!price && std::ranges::all_of(chosen.prices, is_blank)) ||
        (chosen.prices.size() > 1 && (chosen.symbol || is_json))) {
      throw data_error(
          fmt::format("{}: cannot tell which column is the price among {}; name it with --price, or give a --layout",
                      place, printable(fmt::format("{}", fmt::join(names, ", ")))));
    }
  }

  [[nodiscard]] std::string symbol_of(std::size_t price) const {
    if (price < table().tickers.size()) return table().tickers[price];
    if (role(price) != column_role::unknown || names[price].starts_with('/')) return "";
    return std::string(without_formula_guard(names[price]));
  }

  void name_prices_apart() {
    std::set<std::string> uses;
    for (column_choice::price_column& price : chosen.prices) {
      if (price.symbol.empty()) price.symbol = names[price.column].empty() ? title(price.column) : names[price.column];
      if (!uses.insert(price.symbol).second) {
        throw data_error(fmt::format("{}: two columns are headed '{}'; pick one by number with --price", place,
                                     printable(price.symbol)));
      }
    }
  }
};

}  // namespace

column_choice choose_columns(const table_shape& table, const read_options& options, const std::string& place) {
  return column_chooser(table, place).choose(options);
}

}  // namespace tickfit
