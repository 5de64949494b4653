#include "tickfit/pairs/dickey_fuller.hpp"

#include <Eigen/Core>

namespace tickfit {
namespace {

/// Sums of products of the level, the lagged steps in order, and last the step itself; only the upper triangle.
class step_regression {
public:
  step_regression(const spread_sums& sums, std::size_t lags, time_direction direction) noexcept : last_(lags + 1) {
    const bool forward = direction == time_direction::forward;
    const spread_sums::side& start = forward ? sums.forward : sums.backward;
    const spread_sums::side& end = forward ? sums.backward : sums.forward;
    const auto place = [this](std::size_t lag) { return lag == 0 ? last_ : lag; };
    cells_[0][0] = sums.level_level - end.levels[0] * end.levels[0];
    for (std::size_t t = 0; t < lags; ++t) cells_[0][0] -= start.levels[t] * start.levels[t];
    for (std::size_t gap = 0; gap <= lags; ++gap) {
      double with_level = start.level_step[gap];
      double with_step = sums.step_step[gap];
      for (std::size_t t = gap; t < lags; ++t) {  // the rows that lack some lag
        with_level -= start.levels[t] * start.steps[t - gap];
        with_step -= start.steps[t] * start.steps[t - gap];
      }
      cells_[0][place(gap)] = with_level;
      cells_[place(gap)][last_] = with_step;
      // Lagging both steps once more takes in a row at the start, and gives one up at the end.
      for (std::size_t lag = 1; lag + gap <= lags; ++lag) {
        with_step +=
            start.steps[lags - lag] * start.steps[lags - lag - gap] - end.steps[lag - 1] * end.steps[lag - 1 + gap];
        cells_[lag][lag + gap] = with_step;
      }
    }
  }

  /// Takes the next regressor out of those after it, and returns the residual sum of squares.
  double eliminate(std::size_t pivot) noexcept {
    using lag_row = Eigen::Array<double, row_length, 1>;
    const lag_row scaled = lag_row::Map(cells_[pivot].data()) * (1 / cells_[pivot][pivot]);
    for (std::size_t row = pivot + 1; row <= last_; ++row)
      lag_row::Map(cells_[row].data()) -= cells_[pivot][row] * scaled;
    return cells_[last_][last_];
  }

  [[nodiscard]] dickey_fuller_fit solve(double rows) noexcept {
    double squares = 0;
    for (std::size_t pivot = 0; pivot < last_; ++pivot) squares = eliminate(pivot);
    dickey_fuller_fit fit{.lags = last_ - 1, .rows = rows};
    row_type coefficients{};
    for (std::size_t row = last_; row-- > 0;) {
      double rest = cells_[row][last_];
      for (std::size_t column = row + 1; column < last_; ++column) rest -= cells_[row][column] * coefficients[column];
      coefficients[row] = rest / cells_[row][row];
      if (row > 0) fit.lag_total += coefficients[row];
    }
    row_type influence{1};  // of the level's column, by forward substitution
    double slope_variance = 0;
    for (std::size_t row = 0; row < last_; ++row) {
      const double scaled = influence[row] / cells_[row][row];
      slope_variance += scaled * influence[row];
      for (std::size_t column = row + 1; column < last_; ++column) influence[column] -= scaled * cells_[row][column];
    }
    fit.slope = coefficients[0];
    fit.residual_deviation = std::sqrt(squares / (rows - static_cast<double>(last_)));
    fit.slope_se = fit.residual_deviation * std::sqrt(slope_variance);
    return fit;
  }

private:
  static constexpr std::size_t row_length = whole_vectors(most_lagged_steps + 2);
  using row_type = std::array<double, row_length>;

  std::size_t last_;
  alignas(64) std::array<row_type, most_lagged_steps + 2> cells_{};
};

/// A quantile of the t statistic about the true φ is z - shift / √(1 + decay c), where c = -steps ln φ.
struct t_quantile {
  double z;
  double shift;
  double decay;
};

/// The rate at which the observed t statistic is at this quantile. Newton's method approaches it from above.
std::optional<double> rate_at_quantile(const t_quantile& quantile, double persistence, double error, double steps,
                                       std::size_t legs) noexcept {
  constexpr double shift_per_leg = 0.48;
  constexpr double leg_decay = 0.12;
  constexpr int most_iterations = 30;
  constexpr double tolerance = 1e-4;  // in standard errors
  const double leg_shift = shift_per_leg * static_cast<double>(legs - 1);
  const double start = persistence - error * quantile.z;
  if (!(start > 0)) return std::nullopt;
  double root = start;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    if (root >= 1) return 0;
    const double c = -steps * std::log(root);
    const double own = 1 / std::sqrt(1 + quantile.decay * c);
    const double of_legs = 1 / std::sqrt(1 + leg_decay * c);
    const double shortfall = start + error * (quantile.shift * own + leg_shift * of_legs) - root;
    if (std::abs(shortfall) < tolerance * error) break;
    const double bend =
        quantile.shift * quantile.decay * own * own * own + leg_shift * leg_decay * of_legs * of_legs * of_legs;
    const double slope = 1 - error * steps * bend / (2 * root);
    root += slope > 0 ? shortfall / slope : shortfall;
  }
  return root >= 1 ? 0 : -std::log(root);
}

}  // namespace

dickey_fuller_fit fit_dickey_fuller(const spread_sums& sums, std::size_t lags, time_direction direction) noexcept {
  return step_regression(sums, lags, direction).solve(static_cast<double>(sums.points - 1 - lags));
}

lag_order choose_lags(const spread_sums& sums) noexcept {
  constexpr std::size_t points_per_lag = 20;
  const std::size_t most = std::clamp<std::size_t>(sums.points / points_per_lag, 1, most_lagged_steps);
  const auto rows = static_cast<double>(sums.points - 1 - most);
  const double penalty_per_lag = std::pow(rows, 1 / rows);  // as a factor on the sum of squares
  step_regression regression(sums, most, time_direction::forward);
  const double without_lags = regression.eliminate(0);
  lag_order order;
  double least = std::numeric_limits<double>::infinity();
  double penalty = 1;
  for (std::size_t lags = 1; lags <= most; ++lags) {
    penalty *= penalty_per_lag;
    const double criterion = regression.eliminate(lags) * penalty;
    if (criterion < least) {
      least = criterion;
      order.lags = lags;
    }
  }
  order.needed = least * penalty_per_lag < without_lags;
  return order;
}

parameter inverted_rate(double persistence, double error, double steps, std::size_t legs) noexcept {
  // Fitted to simulations.
  constexpr t_quantile low_end{-z_95, 1.17, 0.32};
  constexpr t_quantile median{0, 1.60, 0.49};
  constexpr t_quantile high_end{z_95, 1.75, 0.48};
  if (!std::isfinite(persistence + error)) return std::nullopt;
  const std::optional<double> value = rate_at_quantile(median, persistence, error, steps, legs);
  const std::optional<double> low = rate_at_quantile(low_end, persistence, error, steps, legs);
  if (!value || !low) return std::nullopt;
  const std::optional<double> high = rate_at_quantile(high_end, persistence, error, steps, legs);
  return quantity{*value, error / persistence, low, high};
}

quantity per_time(quantity rate, double step) noexcept {
  rate.value /= step;
  for (std::optional<double>* const part : {&rate.se, &rate.low, &rate.high}) {
    if (*part) **part /= step;
  }
  return rate;
}

}  // namespace tickfit
