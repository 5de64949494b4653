#include "adapters/input/column_choice.hpp"

#include "adapters/input/split_ratio.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fmt/format.h>
#include <map>
#include <set>

namespace tickfit {
namespace {

using found_column = column_choice::column;

class column_chooser {
public:
  column_chooser(const table_shape& table, std::string place)
      : table_(&table), names_(table.names), place_(std::move(place)) {
    names_.resize(table.kinds.size());
    std::ranges::transform(names_, std::back_inserter(meanings_), meaning_of);
  }

  column_choice choose(const record_layout& wanted) {
    const bool values_named = !wanted.price.empty() || !wanted.bid.empty();
    if (table_->names.empty() && names_.size() > 1 && !values_named) refuse_headerless();
    if (!table_->names.empty() && table_->min_columns > table_->names.size()) {
      throw data_error(fmt::format("{}: the header has {} columns but the rows have {}; if commas are also decimal "
                                   "marks, save the file with semicolons",
                                   place_, table_->names.size(), table_->min_columns));
    }
    if (!wanted.contract.empty()) chosen_.contract = named(wanted.contract, "--contract");
    if (wanted.name.empty())
      chosen_.symbol = wanted.symbol.empty() ? best(column_role::symbol) : named(wanted.symbol, "--symbol");
    for (const std::string& name : price_names(wanted.price)) {
      const std::size_t price = named(name, "--price");
      chosen_.prices.push_back({price, symbol_of(price)});
    }
    for (const auto& condition : wanted.where) chosen_.conditions.push_back(named(condition.field, "where"));
    if (!wanted.venue.empty()) chosen_.venue = named(wanted.venue, "--venue");
    if (!wanted.seq.empty()) chosen_.seq = named(wanted.seq, "seq");
    if (wanted.time != "none") choose_time(wanted);
    if (!wanted.bid.empty() || !wanted.ask.empty()) {
      if (wanted.bid.empty() || wanted.ask.empty()) throw usage_error("--bid and --ask go together");
      chosen_.bid = named(wanted.bid, "--bid");
      chosen_.ask = named(wanted.ask, "--ask");
    }
    if (!values_named) choose_values();
    if (chosen_.prices.size() > 1) name_prices_apart();
    choose_companions();
    const column_role role =
        chosen_.prices.empty() ? column_role::unknown : meanings_[chosen_.prices.front().column].role;
    chosen_.is_close = role == column_role::close || role == column_role::adjusted_close;
    chosen_.has_open = opens_vary();
    if (!chosen_.symbol && wanted.name.empty() && wanted.where.empty() && chosen_.prices.size() == 1)
      refuse_mixed_symbols();
    return chosen_;
  }

private:
  [[nodiscard]] std::vector<std::string> price_names(const std::string& text) const {
    return !text.empty() && std::ranges::count(names_, text) > 0 ? std::vector{text} : split_list(text);
  }

  /// A header wins over a column number.
  [[nodiscard]] std::size_t named(const std::string& name, std::string_view flag) const {
    auto found = std::ranges::find(names_, name);
    if (found == names_.end()) found = std::ranges::find(names_, '/' + name);
    if (found == names_.end()) found = std::ranges::find(names_, lower_case(name), lower_case);
    if (found != names_.end()) return static_cast<std::size_t>(found - names_.begin());
    std::size_t number = 0;
    const std::string_view text = name;
    const bool numbered = std::from_chars(text.begin(), text.end(), number).ptr == text.end();
    if (numbered && number >= 1 && number <= names_.size()) return number - 1;
    if (numbered || table_->names.empty()) {
      throw usage_error(
          fmt::format("{}: {} {}: give a column number from 1 to {}", place_, flag, printable(name), names_.size()));
    }
    if (!plain_name(name).empty()) found = std::ranges::find(names_, plain_name(name), plain_name);
    if (found != names_.end()) return static_cast<std::size_t>(found - names_.begin());
    const std::vector<std::string_view> choices(names_.begin(), names_.end());
    throw usage_error(fmt::format("{}: {} {}: no such column; the nearest is '{}'", place_, flag, printable(name),
                                  printable(nearest(name, choices))));
  }

  [[nodiscard]] bool repeats_contract(std::size_t each) const {
    const auto same = [&](const table_shape::row& cells) { return cells[each] == cells[*chosen_.contract]; };
    return chosen_.contract && std::ranges::all_of(table_->rows, same);
  }

  [[nodiscard]] bool taken(std::size_t each) const {
    return each == chosen_.time || each == chosen_.date || each == chosen_.symbol || repeats_contract(each) ||
           std::ranges::count(chosen_.prices, each, &column_choice::price_column::column) > 0;
  }

  [[nodiscard]] found_column best(column_role role) const {
    const bool is_value = role >= column_role::close && role <= column_role::open;
    found_column found;
    for (std::size_t each = 0; each < names_.size(); ++each) {
      const cell_kind kind = table_->kinds[each];
      const bool fits =
          !taken(each) && (is_value ? kind != cell_kind::date && kind != cell_kind::clock : kind != cell_kind::missing);
      if (meanings_[each].role == role && fits && (!found || meanings_[each].rank < meanings_[*found].rank))
        found = each;
    }
    return found;
  }

  [[nodiscard]] found_column first_of(cell_kind kind) const {
    for (std::size_t each = 0; each < names_.size(); ++each) {
      // A split of 1:10 looks like a time, and a contract of 2024-03 like a date.
      if (table_->kinds[each] == kind && meanings_[each].role != column_role::split && each != chosen_.contract)
        return each;
    }
    return {};
  }

  [[nodiscard]] bool is_time_of_day(std::size_t each) const {
    constexpr std::size_t longest = 6;  // HHMMSS
    const auto short_number = [](std::string_view cell) {
      return std::min(cell.size(), cell.find_first_of(".,")) <= longest;
    };
    return table_->kinds[each] == cell_kind::clock ||
           (table_->kinds[each] == cell_kind::number && std::ranges::all_of(table_->values(each), short_number));
  }

  void choose_time(const record_layout& wanted) {
    found_column time;
    if (!wanted.time.empty()) time = named(wanted.time, "--time");
    for (const column_role role : {column_role::time, column_role::bar_start, column_role::bar_end}) {
      if (!time) time = best(role);
    }
    found_column date = wanted.date.empty() ? best(column_role::date) : named(wanted.date, "--time");
    if (!date || (wanted.date.empty() && table_->kinds[*date] == cell_kind::text)) date = first_of(cell_kind::date);
    if (!time || (wanted.time.empty() && date && table_->kinds[*time] == cell_kind::text))
      time = first_of(cell_kind::clock);
    if (time && date && time != date && (!wanted.date.empty() || is_time_of_day(*time))) chosen_.date = date;
    chosen_.time = time ? time : date;
    if (chosen_.time) chosen_.time_role = meanings_[*chosen_.time].role;
  }

  /// Ticks may carry the day's opening price, but only bars have one each.
  [[nodiscard]] bool opens_vary() const {
    const found_column open = best(column_role::open);
    if (!open) return false;
    const std::vector<std::string_view> opens = table_->values(*open);
    return std::set(opens.begin(), opens.end()).size() * 100 > opens.size() || chosen_.is_close;
  }

  /// Whether a column of a table with no price column is headed by a ticker. Among other tickers, LOW or OPEN is one.
  [[nodiscard]] bool names_a_symbol(std::size_t each) const {
    const auto is_free = [this](std::size_t which) {
      return table_->kinds[which] == cell_kind::number && !taken(which);
    };
    const auto in_capitals = [this](std::size_t which) {
      return std::ranges::all_of(names_[which], [](char c) { return c >= 'A' && c <= 'Z'; });
    };
    if (!is_free(each) || (names_[each].empty() && names_.size() > 1)) return false;
    if (meanings_[each].role == column_role::unknown) return true;
    std::size_t tickers = 0;
    for (std::size_t other = 0; other < names_.size(); ++other) {
      tickers += std::size_t{table_->kinds[other] == cell_kind::number && in_capitals(other) &&
                             meanings_[other].role == column_role::unknown};
    }
    return tickers >= 2 && in_capitals(each) && names_[each].size() <= 4;
  }

  /// One that holds numbers: yfinance adds an empty one for a symbol that it failed to fetch.
  [[nodiscard]] found_column adjusted_close() const {
    for (std::size_t each = 0; each < names_.size(); ++each) {
      if (meanings_[each].role == column_role::adjusted_close && table_->kinds[each] == cell_kind::number) return each;
    }
    return {};
  }

  /// Splits are rare, unlike the values of a running factor.
  [[nodiscard]] bool holds_splits(std::size_t each) const {
    const auto marks_something = [](std::string_view cell) { return read_split_cell(cell) != 1.0; };
    const auto marks = static_cast<std::size_t>(std::ranges::count_if(table_->values(each), marks_something));
    return marks <= 1 + table_->rows.size() / 2;
  }

  /// The best column of a role under each ticker, which is empty if the header has none.
  [[nodiscard]] std::map<std::string_view, found_column> best_by_ticker(column_role role) const {
    std::map<std::string_view, found_column> found;
    for (std::size_t each = 0; each < names_.size(); ++each) {
      if (meanings_[each].role != role || taken(each) || (role == column_role::split && !holds_splits(each))) continue;
      found_column& known = found[ticker_of(each)];
      if (!known || meanings_[each].rank < meanings_[*known].rank) known = each;
    }
    return found;
  }

  [[nodiscard]] std::string_view ticker_of(std::size_t each) const {
    return each < table_->tickers.size() ? std::string_view{table_->tickers[each]} : std::string_view{};
  }

  /// Finds the volume and the splits that go with each price.
  void choose_companions() {
    auto volumes = best_by_ticker(column_role::volume);
    auto splits = best_by_ticker(column_role::split);
    if (adjusted_close()) splits.clear();
    for (column_choice::price_column& price : chosen_.prices) {
      if (chosen_.prices.size() > 1 && meanings_[price.column].role == column_role::unknown) continue;
      price.volume = volumes[ticker_of(price.column)];
      price.split = splits[ticker_of(price.column)];
    }
  }

  void choose_values() {
    found_column price = best(column_role::price);
    if (const found_column close = best(column_role::close);
        close && (!price || table_->kinds[*price] == cell_kind::missing))
      price = close;
    if (const found_column adjusted = adjusted_close()) price = adjusted;
    const found_column bid = best(column_role::bid);
    const found_column ask = best(column_role::ask);
    if (bid && ask && (!price || best(column_role::action) || table_->kinds[*price] == cell_kind::missing)) {
      chosen_.bid = bid;
      chosen_.ask = ask;
      return;
    }
    if (!price) price = best(column_role::adjusted_close);
    if (!price) price = best(column_role::last);
    if (!price) price = best(column_role::value);
    for (std::size_t each = 0; each < names_.size(); ++each) {
      const bool same_field = price && (each == price || (!table_->tickers.empty() && names_[each] == names_[*price]));
      if (same_field || (!price && names_a_symbol(each))) chosen_.prices.push_back({each, symbol_of(each)});
    }
    if (chosen_.prices.empty() || (chosen_.prices.size() > 1 && (chosen_.symbol || names_.back().starts_with('/')))) {
      throw data_error(
          fmt::format("{}: cannot tell which column is the price among {}; name it with --price, or give a --layout",
                      place_, printable(fmt::format("{}", fmt::join(names_, ", ")))));
    }
  }

  [[nodiscard]] std::string symbol_of(std::size_t price) const {
    if (price < table_->tickers.size()) return table_->tickers[price];
    return meanings_[price].role == column_role::unknown && !names_[price].starts_with('/') ? names_[price] : "";
  }

  void name_prices_apart() {
    std::set<std::string> uses;
    for (auto& [price, symbol, volume, split] : chosen_.prices) {
      if (symbol.empty()) symbol = names_[price].empty() ? fmt::format("column {}", price + 1) : names_[price];
      if (uses.contains(symbol))
        throw data_error(
            fmt::format("{}: two columns are headed '{}'; pick one by number with --price", place_, printable(symbol)));
      uses.insert(symbol);
    }
  }

  [[noreturn]] void refuse_headerless() const {
    throw data_error(fmt::format(
        "{}: there is no header to say what the columns are. The first row is\n  {}\n"
        "Give column numbers, as in --time 1 --price 2 (or --bid 2 --ask 3), or a --layout that `tickfit layouts` "
        "lists",
        place_,
        printable(fmt::format("{}", fmt::join(table_->rows.front(), std::string_view{&table_->separator, 1})))));
  }

  /// A text column of unknown name may hold symbols. It does if the price jumps whenever its text changes.
  void refuse_mixed_symbols() const {
    constexpr double jump_ratio = 5;
    for (std::size_t each = 0; each < names_.size(); ++each) {
      if (table_->kinds[each] != cell_kind::text || meanings_[each].role != column_role::unknown || taken(each))
        continue;
      std::map<std::string_view, double> last_by_text;
      std::optional<double> last;
      double moves_in_file = 0;
      double moves_by_text = 0;
      for (const table_shape::row& cells : table_->rows) {
        double price = 0;
        const std::string& text = cells[chosen_.prices.front().column];
        if (!(read_number(text, '.', price) || read_number(text, ',', price)) || !std::isfinite(price)) continue;
        double& same = last_by_text.try_emplace(cells[each], price).first->second;
        moves_by_text += std::abs(price - same);
        same = price;
        moves_in_file += std::abs(price - last.value_or(price));
        last = price;
      }
      if (2 * last_by_text.size() < table_->rows.size() && moves_in_file > jump_ratio * moves_by_text) {
        throw data_error(fmt::format(
            "{}: column {} ({}) seems to hold symbols; give --symbol {}, or --name to read all rows as one series",
            place_, each + 1, printable(names_[each]), each + 1));
      }
    }
  }

  const table_shape* table_;
  table_shape::row names_;
  std::vector<column_meaning> meanings_;
  std::string place_;
  column_choice chosen_;
};

}  // namespace

column_choice choose_columns(const table_shape& table, const record_layout& wanted, const std::string& place) {
  return column_chooser(table, place).choose(wanted);
}

}  // namespace tickfit
