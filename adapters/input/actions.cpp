#include "adapters/input/actions.hpp"

#include "adapters/input/column_names.hpp"
#include "adapters/input/json_fields.hpp"
#include "adapters/input/line_reader.hpp"
#include "adapters/input/row_splitter.hpp"
#include "adapters/input/split_ratio.hpp"
#include "adapters/settings/keys.hpp"
#include "adapters/text/calendar_text.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/core/symbol_table.hpp"

#include <algorithm>
#include <array>
#include <fmt/core.h>
#include <map>

namespace tickfit {
namespace {

constexpr std::size_t max_actions_mib = 16;

struct action_row {
  std::size_t line = 0;  ///< from 0
  std::string date;
  std::string symbol;
  std::string ratio;
};

/// The ratios by date and symbol.
using action_map = std::map<std::pair<std::chrono::sys_days, std::string>, double>;

/// Empty unless the text is a date, perhaps with a time of day.
std::optional<std::chrono::sys_days> action_date(std::string_view text, std::optional<date_order> order) {
  const auto date = take_date(text, order);
  clock_reading clock;
  return text.empty() || read_clock(text.substr(1), clock) ? date : std::nullopt;
}

/// A CSV of splits, or what `inspect` wrote.
class actions_file {
public:
  explicit actions_file(std::string path) : path_(std::move(path)) {
    line_reader reader(path_, line_reader::json_lines::as_written);
    for (std::string_view line; reader.next(line);) {
      if (reader.offset() > max_actions_mib << 20U)
        throw data_error(fmt::format("{}: a file of actions holds at most {} MiB", path_, max_actions_mib));
      lines_.emplace_back(trimmed(line));
    }
    if (!lines_.empty() && lines_.front().starts_with('{')) {
      read_json();
    } else {
      read_table();
    }
  }

  void add_to(action_map& actions, std::optional<date_order> order) const {
    if (!order) order = proven_order();
    for (const action_row& row : rows_) {
      const auto date = action_date(row.date, order);
      if (!date && !order && action_date(row.date, date_order::day_first))
        refuse(row.line, "the day or the month may be first; write the date as 2024-01-31, or give --dates");
      if (!date) refuse(row.line, "not a date");
      if (!valid_symbol(row.symbol)) refuse(row.line, "a symbol must be 1 to 128 bytes of UTF-8");
      const std::optional<double> ratio = read_split_ratio(row.ratio);
      if (!ratio) refuse(row.line, "the ratio must be from 1e-6 to 1e6, such as 4, 0.1 or 1:10");
      const double known = actions.try_emplace({*date, row.symbol}, *ratio).first->second;
      if (known != *ratio) refuse(row.line, "an earlier row gives that symbol and date another ratio");
    }
  }

private:
  [[noreturn]] void refuse(std::size_t line, std::string_view cause) const {
    throw data_error(fmt::format("{}:{}: {}: {}", path_, line + 1, cause, printable(lines_[line])));
  }

  template <class Test> [[nodiscard]] std::size_t find_line(Test test) const {
    return static_cast<std::size_t>(std::ranges::find_if(lines_, test) - lines_.begin());
  }

  /// `inspect` gives each split a line.
  void read_json() {
    constexpr std::string_view opening = R"("possible_splits":[)";
    const std::size_t list = find_line([opening](const std::string& line) { return line.starts_with(opening); });
    if (list == lines_.size()) refuse(0, "JSON is read only as `inspect` writes it");
    json_fields json("");
    const std::array places{json.want("/date"), json.want("/symbol"), json.want("/ratio")};
    for (std::size_t line = list; line < lines_.size(); ++line) {
      std::string_view object = lines_[line];
      consume(object, opening);
      if (object.find_first_not_of("]}") == std::string_view::npos) continue;
      if (object.ends_with(',')) object.remove_suffix(1);
      if (object.ends_with("]}")) object.remove_suffix(2);
      const std::string padded = std::string(object) + std::string(record_padding, ' ');
      if (!json.read({padded.data(), object.size()})) refuse(line, "not valid JSON");
      const auto text = [&](std::size_t which) { return std::string(json.fields()[places.at(which)]); };
      rows_.push_back({line, text(0), text(1), text(2)});
    }
  }

  /// In what `inspect` wrote, the splits follow its table of symbols.
  [[nodiscard]] std::size_t first_line() const {
    const auto heads_symbols = [](const std::string& line) {
      return line.starts_with("symbol ") && line.find(" first (UTC) ") != std::string::npos;
    };
    if (find_line(heads_symbols) == lines_.size()) return 0;
    return find_line([](const std::string& line) { return line == "date,symbol,ratio"; });
  }

  void read_table() {
    std::optional<char> separator;
    for (std::size_t line = first_line(); line < lines_.size(); ++line) {
      const std::string& text = lines_[line];
      if (text.find_first_not_of(",;|\t\" ") == std::string::npos || text.starts_with('#')) continue;
      const bool is_first = !separator;
      if (is_first) separator = separator_of(line);
      std::vector<std::string> cells = row_splitter::split_copy(text, *separator);
      if (is_first) width_ = cells.size();
      if (take_header(cells)) continue;
      while (cells.size() > width_ && (cells.back().empty() || cells.back().starts_with('#'))) cells.pop_back();
      if (cells.size() > width_ || cells.size() <= std::ranges::max(places_))
        refuse(line, "a row must hold a date, a symbol and a ratio");
      const std::string& ratio = cells[places_[2]];
      rows_.push_back({line, cells[places_[0]], std::string(without_formula_guard(cells[places_[1]])),
                       ratio.substr(0, ratio.find('#'))});
    }
  }

  [[nodiscard]] char separator_of(std::size_t line) const {
    for (const char separator : {'\t', ';', '|', ',', ' '}) {
      if (row_splitter::split_copy(lines_[line], separator).size() >= places_.size()) return separator;
    }
    refuse(line, "a row must hold a date, a symbol and a ratio");
  }

  /// False unless the cells name all three columns.
  bool take_header(std::span<const std::string> cells) {
    constexpr std::size_t none = SIZE_MAX;
    std::array places{none, none, none};
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string name = plain_name(cells[column]);
      const column_role role = meaning_of(name).role;
      const std::array fits{role == column_role::date || role == column_role::time || name.ends_with("date"),
                            role == column_role::symbol,
                            role == column_role::split || name == "ratio" || name == "factor"};
      for (std::size_t which = 0; which < places.size(); ++which) {
        if (fits.at(which)) places.at(which) = std::min(places.at(which), column);
      }
    }
    if (std::ranges::max(places) == none) return false;
    places_ = places;
    width_ = cells.size();
    return true;
  }

  [[nodiscard]] std::optional<date_order> proven_order() const {
    for (const action_row& row : rows_) {
      const bool day_first = action_date(row.date, date_order::day_first).has_value();
      const bool month_first = action_date(row.date, date_order::month_first).has_value();
      if (day_first != month_first) return day_first ? date_order::day_first : date_order::month_first;
    }
    return std::nullopt;
  }

  std::string path_;
  std::vector<std::string> lines_;
  std::vector<action_row> rows_;
  std::array<std::size_t, 3> places_{0, 1, 2};  // of the date, the symbol and the ratio
  std::size_t width_ = 0;
};

}  // namespace

event read_actions(const setting_list& config) {
  action_map actions;
  for (const setting& file : config.all(keys().actions))
    actions_file(file.path()).add_to(actions, config.get(keys().dates));
  symbol_table symbols;
  event splits;
  for (const auto& [which, ratio] : actions)
    splits.ticks.push_back({which.first, ratio, symbols.intern(which.second), false, tick_kind::split});
  splits.names = std::make_shared<const std::vector<std::string>>(symbols.names());
  return splits;
}

}  // namespace tickfit
