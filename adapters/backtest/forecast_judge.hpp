#pragma once
#include "adapters/backtest/ratio_of_sums.hpp"
#include "tickfit/engine/estimate.hpp"

#include <deque>

namespace tickfit {

inline constexpr std::array scored_levels{0.01, 0.05, 0.5, 0.95, 0.99};
using by_level = std::array<double, scored_levels.size()>;

/// How one series' forecasts have fared beside the baseline's: a Gaussian random walk with the variance of the last
/// 250 samples' steps.
struct forecast_record {
  by_level below{};  ///< how often the next sample fell below each quantile
  by_level baseline_below{};
  ratio_of_sums pinball;     ///< loss over the baseline's
  ratio_of_sums volatility;  ///< mean QLIKE less the baseline's
  ratio_of_sums reversion;   ///< squared error over the baseline's
  ratio_of_sums slope;       ///< of the realised change on the predicted
};

/// Keeps what one series' estimates foretell, and judges each when its samples have come.
class forecast_judge {
public:
  /// `horizon` is in steps.
  void see(const solve_result& solve, std::size_t horizon);
  /// For a series that begins afresh.
  void forget_forecasts() noexcept;

  /// Until `begin` is called, verdicts are held back. It keeps those on forecasts made from `start` on.
  void begin(timestamp start);
  void drop_held() noexcept;

  [[nodiscard]] const forecast_record& record() const noexcept { return record_; }

private:
  struct forecast {
    timestamp made;
    std::uint64_t origin;  // the newest sample's number
    double level;
    double step_variance;  // the baseline's
    double change = 0;     // once it is known
  };
  struct of_next : forecast {
    by_level quantiles;  // of the change
  };
  struct of_horizon : forecast {
    std::size_t steps;
    std::optional<double> variance;
    std::optional<double> expected_change;
  };

  void foretell(const solve_result& solve, std::size_t horizon);
  void judge(const of_next& past);
  void judge(const of_horizon& past);

  std::optional<of_next> next_;
  std::deque<of_horizon> horizons_;
  std::optional<timestamp> start_;
  std::vector<of_next> held_next_;
  std::vector<of_horizon> held_horizons_;
  forecast_record record_;
};

}  // namespace tickfit
