#include "adapters/output/ranked_table.hpp"

#include "adapters/output/reasons.hpp"
#include "adapters/output/text_grid.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace tickfit {
namespace {

/// The estimate that gives the series' state.
listed_estimate leading_estimate(const listed_series& series) {
  const listed_estimate reversion = series.in_role(role::half_life);
  return reversion ? reversion : series.estimates.front();
}

/// How far a series stands from its mean, and what says so.
struct stretch {
  enum class source : std::uint8_t { none, window, estimate, mark };
  source from = source::none;
  double z = 0;
};

stretch stretch_of(const listed_series& series) {
  if (series.marked != nullptr) {
    if (const std::optional<double> z = series.marked->z) return {stretch::source::mark, *z};
  }
  const listed_estimate leading = leading_estimate(series);
  if (const parameter z = leading["z"]) return {stretch::source::estimate, z->value};
  if (const parameter z = leading["window_z"]) return {stretch::source::window, z->value};
  return {};
}

std::string stretch_cell(const listed_series& series) {
  const auto [from, z] = stretch_of(series);
  switch (from) {
  case stretch::source::mark: return fmt::format("{:.2f}*", z);
  case stretch::source::estimate: return fmt::format("{:.2f} ", z);
  case stretch::source::window: return fmt::format("({:.2f})", z);
  default: return "-";
  }
}

std::string last_cell(const listed_series& series) {
  if (series.marked != nullptr) return fmt::format("{:.6g}", series.marked->last);
  const std::optional<double> last = leading_estimate(series).solve->last;
  return last ? fmt::format("{:.6g}", *last) : "-";
}

std::string half_life_cell(const listed_series& series) {
  const listed_estimate leading = leading_estimate(series);
  if (!leading["half_life"]) return "-";
  return parameter_text(leading, "half_life").value + ' ' + printable(leading.solve->unit);
}

std::string half_life_interval_cell(const listed_series& series) {
  return parameter_text(leading_estimate(series), "half_life").interval;
}

std::string p_value_cell(const listed_series& series) {
  const parameter p_value = leading_estimate(series)["p_value"];
  return p_value ? fmt::format("{:.2g}", p_value->value) : "-";
}

std::string hedge_cell(const listed_series& series) {
  const std::span<const double> ratios = leading_estimate(series).solve->hedge.ratios;
  return ratios.empty() ? "-" : fmt::format("{:.4g}", fmt::join(ratios, ","));
}

struct ranked_column {
  std::string_view heading;
  std::string (*cell)(const listed_series&);
  int spare = 0;  // In a narrow table the highest goes first. 0 always stays.
};

constexpr int most_spare = 4;
constexpr auto ranked_columns = std::to_array<ranked_column>({
    {"z ", stretch_cell},
    {"last", last_cell, most_spare},
    {"half_life", half_life_cell},
    {"95%", half_life_interval_cell, 3},
    {"p_value", p_value_cell},
    {"annual_vol", [](const listed_series& each) { return parameter_text(each.in_role(role::risk), "annual").value; }},
    {"beta", [](const listed_series& each) { return parameter_text(each.in_role(role::risk), "beta").value; }, 1},
    {"hurst", [](const listed_series& each) { return parameter_text(each.in_role(role::roughness), "hurst").value; }},
    {"hedge", hedge_cell, 2},
});

/// The caveats on the series' lines. Each gets a letter, in the order in which they first appear.
class footnotes {
public:
  explicit footnotes(timestamp newest) : newest_(newest) {}

  [[nodiscard]] std::string letters_of(const listed_series& series) {
    std::set<char> letters;
    const auto add = [&](flag_set flags, const listed_estimate& of) {
      flags.for_each([&](flag raised) {
        if (raised != flag::closing)
          letters.insert(letter_of(name(raised), meaning_of(name(raised), *of.solve, *of.fitted)));
      });
    };
    if (series.marked != nullptr) add(series.marked->flags, leading_estimate(series));
    for (const listed_estimate& each : series.estimates) {
      if (is_in_ranked_table(series, *each.fitted->fit)) add(each.fitted->flags, each);
    }
    if (leading_estimate(series).solve->as_of + std::chrono::days{1} <= newest_)
      letters.insert(letter_of(behind, behind_meaning));
    return {letters.begin(), letters.end()};
  }

  [[nodiscard]] bool says(std::string_view meaning) const {
    return std::ranges::any_of(words_, [meaning](const auto& each) { return each.second == meaning; });
  }

  [[nodiscard]] std::string legend(bool explained) const {
    std::vector<std::string> entries;
    entries.reserve(words_.size());
    for (const auto& [word, meaning] : words_) {
      entries.push_back(fmt::format("{} {}", alphabet[entries.size()], word));
      if (explained && !meaning.empty()) entries.back().append(": ").append(meaning);
    }
    return entries.empty() ? "" : fmt::format("  {}\n", fmt::join(entries, explained ? "\n  " : ", "));
  }

private:
  static constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  static constexpr std::string_view behind = "behind";
  static constexpr std::string_view behind_meaning = "its newest sample is a day or more before the table's time";
  static_assert(flag_count < alphabet.size());

  /// A word has a letter for each of its meanings.
  char letter_of(std::string_view word, std::string_view meaning) {
    const std::pair said{word, std::string(meaning)};
    const auto place = static_cast<std::size_t>(std::ranges::find(words_, said) - words_.begin());
    if (place == alphabet.size()) return '?';
    if (place == words_.size()) words_.push_back(said);
    return alphabet[place];
  }

  timestamp newest_;
  std::vector<std::pair<std::string_view, std::string>> words_;  // each with its meaning
};

/// Leaves out the columns that no series has a value for, and those more spare than `spare`.
text_rows ranked_rows(std::span<const listed_series> series, std::span<const std::string> letters, int spare) {
  text_rows rows{{"series", "state"}};
  for (const listed_series& each : series) rows.push_back({each.name, each.state(*leading_estimate(each).fitted)});
  const auto add_column = [&rows](std::string_view heading, std::span<const std::string> cells) {
    if (std::ranges::all_of(cells, [](const std::string& cell) { return cell.empty() || cell == "-"; })) return;
    rows.front().emplace_back(heading);
    for (std::size_t i = 0; i < cells.size(); ++i) rows[i + 1].push_back(cells[i]);
  };
  std::vector<std::string> cells(series.size());
  for (const ranked_column& column : ranked_columns) {
    if (column.spare > spare) continue;
    std::ranges::transform(series, cells.begin(), column.cell);
    add_column(column.heading, cells);
  }
  add_column("notes", letters);
  return rows;
}

/// What the signs in the column of z mean, and if `explained`, the states that the notes do not explain.
std::string key_to_lines(std::span<const listed_series> series, const footnotes& notes, bool explained) {
  const auto any_from = [series](stretch::source from) {
    return std::ranges::any_of(series, [from](const listed_series& each) { return stretch_of(each).from == from; });
  };
  std::string text;
  if (any_from(stretch::source::mark)) text += "  * z is of the latest mark\n";
  if (any_from(stretch::source::window)) text += "  ( ) there is no z, so this is window_z, from the window's mean\n";
  if (!explained) return text;
  std::set<std::pair<std::string, std::string>> states;
  for (const listed_series& each : series) {
    const listed_estimate leading = leading_estimate(each);
    const std::string state = each.state(*leading.fitted);
    states.emplace(state, meaning_of(state, *leading.solve, *leading.fitted));
  }
  for (const auto& [state, meaning] : states) {
    if (!meaning.empty() && !notes.says(meaning)) text += fmt::format("  {}: {}\n", state, meaning);
  }
  return text;
}

}  // namespace

std::pair<int, double> rank_key(const listed_series& series) {
  const auto [from, z] = stretch_of(series);
  if (from != stretch::source::none) return {from == stretch::source::window ? 3 : 4, std::abs(z)};
  const listed_estimate risk = series.in_role(role::risk);
  const parameter annual = risk["annual"];
  if (!annual) return {0, 0};
  const bool in_percent = risk["relative"].value_or(quantity{}).value != 0;
  return {in_percent ? 2 : 1, annual->value};
}

void rank_by_stretch(std::vector<listed_series>& series) {
  std::vector<std::pair<std::pair<int, double>, listed_series>> keyed;
  keyed.reserve(series.size());
  for (listed_series& each : series) {
    const std::pair<int, double> key = rank_key(each);
    keyed.emplace_back(key, std::move(each));
  }
  std::ranges::stable_sort(keyed, std::greater{}, [](const auto& each) { return each.first; });
  std::ranges::transform(keyed, series.begin(), [](auto& each) { return std::move(each.second); });
}

bool is_in_ranked_table(const listed_series& series, const fit_declaration& fit) {
  return std::ranges::any_of(ranked_roles, [&](role each) {
    const listed_estimate found = series.in_role(each);
    return found && found.fitted->fit == &fit;
  });
}

std::string ranked_table(std::span<const listed_series> series, std::size_t most_series, const table_room& room) {
  timestamp newest = timestamp::min();
  for (const listed_series& each : series) newest = std::max(newest, leading_estimate(each).solve->as_of);
  const std::span<const listed_series> shown = series.first(std::min(most_series, series.size()));
  footnotes notes(newest);
  std::vector<std::string> letters;
  letters.reserve(shown.size());
  for (const listed_series& each : shown) letters.push_back(notes.letters_of(each));

  text_rows rows = ranked_rows(shown, letters, most_spare);
  for (int spare = most_spare - 1; spare >= 0 && aligned_width(rows) > room.width; --spare)
    rows = ranked_rows(shown, letters, spare);

  std::string text = fmt::format("{} series, the most stretched first, {}\n{}", with_commas(series.size()),
                                 as_of_text(newest), aligned(rows, 2));
  if (shown.size() < series.size())
    text += fmt::format("and {} more series\n", with_commas(series.size() - shown.size()));
  const bool explained = room.lines == SIZE_MAX;
  return text + wrapped(key_to_lines(shown, notes, explained) + notes.legend(explained), room.width);
}

}  // namespace tickfit
