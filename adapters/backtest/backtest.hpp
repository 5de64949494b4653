#pragma once

#include "adapters/backtest/backtest_input.hpp"
#include "adapters/settings/sweep_config.hpp"
#include "tickfit/runner/runner.hpp"

namespace tickfit {

struct backtest_options {
  bool scored = false;
  bool closing_only = false;  ///< nobody reads the other solves, so they are left out unless they are scored
  std::size_t share = 0;      ///< these two are those of `runner_options`
  std::size_t shares = 1;
  bool with_extent = false;  ///< the summary has one, which takes a pass over the ticks
  bool with_alerts = true;   ///< else they are watched for only if the run is scored, or has rules of its own
};

/// Ticks and series are the first variant's.
struct backtest_summary {
  std::uint64_t ticks = 0;
  std::size_t series = 0;  ///< that have a sample
  std::uint64_t estimates = 0;
  std::optional<std::uint64_t> alerts;   ///< that turned on, if they were watched for
  std::vector<std::string> notes;        ///< what was skipped, and what else the user should know
  std::vector<forecast_records> scores;  ///< by variant, if it was scored
  std::string why_unscored;              ///< if the input or a window rules out any score
  time_extent extent;

  /// "1,000 ticks, 2 series, ...".
  [[nodiscard]] std::string in_words() const;
};

/// Runs the input to its end through an engine for each variant. The results do not depend on the threads. Every
/// closing solve is kept in its result.
[[nodiscard]] backtest_summary run_backtest(backtest_input& input, std::span<const variant> variants,
                                            result_consumer& output, const backtest_options& options);

/// The settings whose fits an output needs columns for.
[[nodiscard]] std::vector<engine_settings> all_settings(const backtest_input& input, std::span<const variant> variants);

}  // namespace tickfit
