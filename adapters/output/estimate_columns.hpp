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

  /// There is a column for each parameter of each fit of any of the settings. If --columns is given, only the series,
  /// the time and what its patterns match remain, in their order; one that matches nothing is a usage_error.
  estimate_columns(std::span<const engine_settings> all_settings, const setting_list& given, const sweep_tags& tags);

  /// The first is the series, and a column for each swept key follows it.
  [[nodiscard]] std::vector<column> all(const sweep_tags& tags = {}) const;

  /// What the columns show of the fit at a place of this series.
  [[nodiscard]] fit_use use_of(const series_info& series, std::size_t place) const;
  /// How many cells `write` gives.
  [[nodiscard]] std::size_t size() const noexcept { return cells_.size(); }

  /// Gives `cells` each cell after the series and the swept values, in order: by `text` (the user's), `word` or
  /// `flags`, `time`, `count` and `number`.
  template <class Cells> void write(const solve_result& solve, Cells& cells) const {
    const fit_declaration* fit = nullptr;
    const estimate* result = nullptr;
    for (const cell& each : cells_) {
      if (each.fit == nullptr) {
        write_of_solve(each, solve, cells);
        continue;
      }
      if (each.fit != fit) {
        fit = each.fit;
        const auto found = std::ranges::find(solve.estimates, fit, &estimate::fit);
        result = found == solve.estimates.end() ? nullptr : &*found;
      }
      write_of_fit(each, result, cells);
    }
  }

private:
  enum class field : std::uint8_t {
    time,
    as_of,
    fitted,
    seq,
    unit,
    hedge_ratio,
    hedge_low,
    hedge_high,
    hedge_offset,
    last,
    status,
    verdict,
    n,
    flags,
    value,
    interval,
  };

  /// A column, and where its cells come from.
  struct cell {
    std::string heading;
    kind holds;
    field shows;
    const fit_declaration* fit = nullptr;
    std::size_t place = 0;  ///< of a hedge ratio; or where a parameter nearly always is, which spares a search
    std::string parameter_name = {};
    std::optional<double> quantity::* part = nullptr;  ///< of an interval
    bool is_always_there = false;  ///< the parameter has that place in every series that has the fit
  };

  void add_fit(const fit_declaration& fit, std::span<const parameter_declaration> parameters, bool all_alike);
  void choose(std::span<const setting> patterns, const sweep_tags& tags);

  [[nodiscard]] static std::optional<double> number_of(const cell& each, const estimate& result) {
    const bool there = each.place < result.declared.size() &&
                       (each.is_always_there || result.declared[each.place].name == each.parameter_name);
    const auto part_of = [&each](const parameter& number) -> std::optional<double> {
      if (!number) return std::nullopt;
      return each.shows == field::value ? number->value : *number.*each.part;
    };
    return there ? part_of(result.parameters[each.place]) : part_of(result[each.parameter_name]);
  }

  [[nodiscard]] static std::optional<double> end_of_ratio(const hedge_ratios& hedge, std::size_t place, double sign) {
    if (place >= hedge.margins.size()) return std::nullopt;
    return hedge.ratios[place] + sign * hedge.margins[place];
  }

  template <class Cells> static void write_of_solve(const cell& each, const solve_result& solve, Cells& cells) {
    const auto& ratios = solve.hedge.ratios;
    switch (each.shows) {
    case field::time: return cells.time(solve.time);
    case field::as_of: return cells.time(solve.as_of);
    case field::fitted: return cells.time(solve.fitted);
    case field::seq: return cells.count(solve.seq);
    case field::unit: return cells.text(solve.unit);
    case field::hedge_ratio:
      return cells.number(each.place < ratios.size() ? std::optional{ratios[each.place]} : std::nullopt);
    case field::hedge_low: return cells.number(end_of_ratio(solve.hedge, each.place, -1));
    case field::hedge_high: return cells.number(end_of_ratio(solve.hedge, each.place, 1));
    case field::hedge_offset: return cells.number(ratios.empty() ? std::nullopt : std::optional{0.0});
    default: return cells.number(solve.last);
    }
  }

  /// `result` is null if the series does not have this fit.
  template <class Cells> static void write_of_fit(const cell& each, const estimate* result, Cells& cells) {
    switch (each.shows) {
    case field::status: return cells.word(result != nullptr ? name(result->status) : "");
    case field::verdict: return cells.word(result != nullptr ? name(result->verdict) : "");
    case field::n: return cells.count(result != nullptr ? std::optional<std::uint64_t>{result->n} : std::nullopt);
    case field::flags: return cells.flags(result != nullptr ? result->flags : flag_set{});
    default: return cells.number(result != nullptr ? number_of(each, *result) : std::nullopt);
    }
  }

  std::vector<cell> cells_;  // after the series
};

/// Their names, with a space between.
void append_flags(std::string& out, flag_set flags);

}  // namespace tickfit
