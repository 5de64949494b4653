#pragma once
#include "tickfit/scoring/forecaster.hpp"
#include "tickfit/scoring/ratio_of_sums.hpp"

#include <functional>
#include <map>

namespace tickfit {

struct score_horizon {
  std::size_t steps = 0;
  duration step{};  ///< zero without a clock

  auto operator<=>(const score_horizon&) const = default;
};

struct breach_count {
  std::uint64_t forecasts = 0;
  std::uint64_t breaches = 0;

  [[nodiscard]] std::optional<double> share() const noexcept {
    return forecasts > 0 ? std::optional{static_cast<double>(breaches) / static_cast<double>(forecasts)} : std::nullopt;
  }
};
/// By the `banded_roles`, and then by `day_part`.
using breach_counts = std::array<std::array<breach_count, day_part_names.size()>, banded_roles.size()>;

/// How one series' forecasts have fared beside the baseline's: a Gaussian random walk with the variance of the last
/// 250 samples' steps.
struct forecast_record {
  /// `start` is when the series began to be scored, in every variant.
  void judge(const forecast& past, timestamp start);

  score_horizon horizon;
  by_level below{};  ///< how often the next sample fell below each quantile
  by_level baseline_below{};
  breach_counts bands{};
  ratio_of_sums pinball;     ///< loss over the baseline's
  ratio_of_sums volatility;  ///< mean QLIKE less the baseline's
  ratio_of_sums reversion;   ///< squared error over the baseline's
  ratio_of_sums slope;       ///< of the realised change on the predicted
};

/// One variant's scores over all series. A loss is a ratio to the baseline's, so below 1 is better; it is empty if
/// its fit is not run or too few forecasts came due.
struct score_row {
  std::size_t rank = 0;
  std::size_t variant = 0;
  std::uint64_t forecasts = 0;
  std::optional<by_level> below = {};  ///< the share of next samples below each of the `scored_levels`
  by_level baseline_below{};
  breach_counts bands{};
  parameter pinball = {};
  parameter volatility = {};
  parameter reversion = {};
  parameter reversion_slope = {};             ///< 1 if reversion is as strong as predicted
  parameter overall = {};                     ///< the geometric mean of `losses`
  parameter behind = {};                      ///< `overall` less the best row's; empty in that row
  std::vector<std::string_view> losses = {};  ///< those that every row has, equally far ahead
  std::optional<score_horizon> horizon = {};  ///< empty if its series have none, or several
};

/// One variant's, by series.
using forecast_records = std::map<std::string, forecast_record>;

/// Best first. `records` are by variant.
[[nodiscard]] std::vector<score_row> rank_variants(std::span<const forecast_records> records);

/// Scores a backtest's variants out of sample. In a sweep a series counts from when its window is full in all of them.
class scoreboard {
public:
  using horizon_rule = std::function<forecast_plan(const series_settings&)>;

  scoreboard(std::size_t variants, horizon_rule horizon) : series_(variants), horizon_(std::move(horizon)) {}

  /// Empty for a group, which is not scored.
  [[nodiscard]] std::optional<forecaster> make_forecaster(const series_info& series) const;
  /// Takes what a forecaster gave for a solve at `time`.
  void take(std::size_t variant, const std::string& series, timestamp time, std::span<const forecast> due);
  /// Starts the series that are now ready in every variant. Call it whenever all variants have had the same input.
  void align();
  [[nodiscard]] std::vector<forecast_records> records() const;

private:
  struct scored_series {
    timestamp ready;
    std::optional<timestamp> start = {};  // when it was ready in every variant
    std::vector<forecast> held = {};      // until that is known
    forecast_record record = {};
  };

  [[nodiscard]] std::optional<timestamp> common_start(const std::string& series) const;

  std::vector<std::map<std::string, scored_series>> series_;  // by variant
  std::vector<std::pair<const std::string, scored_series>*> unstarted_;
  horizon_rule horizon_;
};

}  // namespace tickfit
