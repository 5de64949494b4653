#pragma once
#include "adapters/settings/sweep_config.hpp"
#include "tickfit/engine/estimate.hpp"

namespace tickfit {

/// The wide table of one engine's estimates, as in a CSV or a data frame: a row for each series and sample solved,
/// so none for a solve that `repeats`.
class estimate_columns {
public:
  enum class kind : std::uint8_t { text, time, count, number };

  struct column {
    std::string name;
    kind holds;
  };

  /// There is a column for each parameter of each fit of any of the settings.
  explicit estimate_columns(std::span<const engine_settings> all_settings);

  /// The first is the series.
  [[nodiscard]] std::vector<column> all() const;

  /// The swept keys and values go after the series.
  void append_csv_header(std::string& out, const sweep_tags& tags) const;
  void append_csv_row(std::string& out, const solve_result& solve, const sweep_tags& tags) const;

  /// Gives `cells` each cell after the series, in order: by `text` (the user's), `word` or `flags`, `time`, `count`
  /// and `number`.
  template <class Cells> void write(const solve_result& solve, Cells& cells) const {
    cells.time(solve.time);
    cells.time(solve.as_of);
    cells.count(solve.seq);
    cells.text(solve.unit);
    for (const fit_columns& columns : fits_) {
      const auto found = std::ranges::find(solve.estimates, columns.fit, &estimate::fit);
      write_fit(columns, found == solve.estimates.end() ? nullptr : &*found, cells);
    }
    for (std::size_t i = 0; i < hedge_ratios_; ++i)
      cells.number(i < solve.hedge.ratios.size() ? std::optional{solve.hedge.ratios[i]} : std::nullopt);
    if (hedge_ratios_ > 0) cells.number(solve.hedge.ratios.empty() ? std::nullopt : std::optional{solve.hedge.offset});
    cells.number(solve.last);
  }

private:
  struct fit_columns {
    const fit_declaration* fit;
    std::vector<parameter_declaration> parameters;
  };

  void add_columns(const series_settings& settings, std::size_t dimension);

  /// The parameter is nearly always at `likely_place`, which spares a search.
  [[nodiscard]] static parameter find(const estimate& result, const std::string& name, std::size_t likely_place) {
    const bool there = likely_place < result.declared.size() && result.declared[likely_place].name == name;
    return there ? result.parameters[likely_place] : result[name];
  }

  /// `result` is null if the series does not have this fit.
  template <class Cells> static void write_fit(const fit_columns& columns, const estimate* result, Cells& cells) {
    cells.word(result != nullptr ? name(result->status) : "");
    cells.word(result != nullptr ? name(result->verdict) : "");
    cells.count(result != nullptr ? std::optional<std::uint64_t>{result->n} : std::nullopt);
    cells.flags(result != nullptr ? result->flags : flag_set{});
    for (std::size_t i = 0; i < columns.parameters.size(); ++i) {
      const parameter_declaration& each = columns.parameters[i];
      const parameter number = result != nullptr ? find(*result, each.name, i) : std::nullopt;
      cells.number(number ? std::optional{number->value} : std::nullopt);
      if (!each.has_interval) continue;
      for (const auto part : {&quantity::se, &quantity::low, &quantity::high})
        cells.number(number ? *number.*part : std::nullopt);
    }
  }

  std::vector<fit_columns> fits_;
  std::size_t hedge_ratios_ = 0;
};

/// Their names, with a space between.
void append_flags(std::string& out, flag_set flags);

}  // namespace tickfit
