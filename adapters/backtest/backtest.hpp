#pragma once
#include "adapters/backtest/backtest_input.hpp"
#include "adapters/backtest/scores.hpp"

#include <functional>

namespace tickfit {

class series_share;

/// Where a backtest's results go. The input is read once, in rounds; in each, every variant runs on one thread.
struct backtest_outputs {
  std::vector<std::vector<estimate_sink*>> sinks;  ///< by variant
  std::vector<series_share*> shares;               ///< likewise, if other processes take some of the series
  scoreboard* scores = nullptr;
  /// On a variant's thread when its round is over, also if it failed. It must not throw.
  std::function<void(std::size_t variant)> after_turn = [](std::size_t) {};
  /// On the caller's thread after each round, with the share of the input that is done if known. It may throw.
  std::function<void(std::optional<double>, std::uint64_t ticks)> after_round = [](std::optional<double>,
                                                                                   std::uint64_t) {};
};

/// Ticks and series are the first variant's.
struct backtest_summary {
  std::uint64_t ticks = 0;
  std::size_t series = 0;
  std::uint64_t estimates = 0;
  std::uint64_t alerts = 0;        ///< that turned on
  std::vector<std::string> notes;  ///< what was skipped, and what else the user should know

  /// "1,000 ticks, 2 series, ...".
  [[nodiscard]] std::string in_words() const;
};

/// Runs the input to its end through an engine for each variant. The results do not depend on the threads.
[[nodiscard]] backtest_summary run_backtest(backtest_input& input, std::span<const variant> variants,
                                            const backtest_outputs& outputs);

/// The settings whose fits an output needs columns for.
[[nodiscard]] std::vector<engine_settings> all_settings(const backtest_input& input, std::span<const variant> variants);

}  // namespace tickfit
