#pragma once
#include "adapters/backtest/forecast_judge.hpp"
#include "adapters/settings/sweep_config.hpp"

#include <map>

namespace tickfit {

/// One variant's scores over all series. A loss is a ratio to the baseline's, so below 1 is better; it is empty if
/// its fit is not run or too few forecasts came due.
struct score_row {
  std::size_t rank = 0;
  const variant* of = nullptr;
  std::uint64_t forecasts = 0;
  std::optional<by_level> below = {};  ///< the share of next samples below each of the `scored_levels`
  by_level baseline_below{};
  parameter pinball = {};
  parameter volatility = {};
  parameter reversion = {};
  parameter reversion_slope = {};      ///< 1 if reversion is as strong as predicted
  std::optional<double> overall = {};  ///< the geometric mean of the losses
};

/// One variant's, by series.
using forecast_records = std::map<std::string, forecast_record>;

/// Best first. `records` are by variant.
[[nodiscard]] std::vector<score_row> rank_variants(std::span<const variant> variants,
                                                   std::span<const forecast_records> records);

/// Scores a backtest's variants out of sample. In a sweep a series counts from when its window is full in all of them.
class scoreboard {
public:
  /// The variants must outlive it. Throws a usage_error if --horizon does not suit one.
  scoreboard(std::span<const variant> variants, const setting_list& given);
  ~scoreboard();
  scoreboard(const scoreboard&) = delete;
  scoreboard& operator=(const scoreboard&) = delete;

  /// Each may be fed on a thread of its own.
  [[nodiscard]] estimate_sink& sink(std::size_t variant);
  /// Call it whenever all variants have had the same input, and at the end.
  void settle();

  [[nodiscard]] std::vector<forecast_records> records() const;
  [[nodiscard]] std::vector<score_row> rows() const { return rank_variants(variants_, records()); }

private:
  class variant_sink;

  std::span<const variant> variants_;
  std::vector<std::unique_ptr<variant_sink>> sinks_;
};

[[nodiscard]] std::string scores_as_table(std::span<const score_row> rows);
[[nodiscard]] std::string scores_as_csv(std::span<const score_row> rows);
[[nodiscard]] std::string scores_as_json(std::span<const score_row> rows);

}  // namespace tickfit
