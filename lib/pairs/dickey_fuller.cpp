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
    for (std::size_t row = 0; row <= last_; ++row) lag_row::Map(cells_[row].data()).setZero();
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
    next_pivot_ = cells_[0][0];
  }

  /// Takes the next regressor out of those after it, and returns the residual sum of squares.
  double eliminate(std::size_t pivot) noexcept {
    const double inverse = 1 / next_pivot_;
    const double beside = cells_[pivot][pivot + 1];
    next_pivot_ = cells_[pivot + 1][pivot + 1] - beside * (beside * inverse);
    const lag_row scaled = lag_row::Map(cells_[pivot].data()) * inverse;
    constexpr std::size_t half = row_length / 2;
    for (std::size_t row = pivot + 1; row <= last_; ++row) {
      const double factor = cells_[pivot][row];
      auto cells = lag_row::Map(cells_[row].data());
      if (row < half) cells.head<half>() -= factor * scaled.head<half>();  // Later rows have it below the diagonal.
      cells.tail<half>() -= factor * scaled.tail<half>();
    }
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
  using lag_row = Eigen::Array<double, row_length, 1>;

  std::size_t last_;
  double next_pivot_;  // It is in the cells too, but its division need not wait for their update.
  alignas(64) std::array<row_type, most_lagged_steps + 2> cells_;  // set as far as `last_`
};

/// A quantile of the t statistic about the true φ is z - shift / √(1 + decay c), where c = -steps ln φ.
struct t_quantile {
  double z;
  double shift;
  double decay;
};

/// Newton's method for the persistence at which the observed t statistic is at a quantile. It approaches from above.
class quantile_search {
public:
  quantile_search(const t_quantile& quantile, double persistence, double error, double steps, std::size_t legs) noexcept
      : quantile_(quantile), error_(error), steps_(steps), leg_shift_(shift_per_leg * static_cast<double>(legs - 1)),
        start_(persistence - error * quantile.z), root_(start_), done_(!(start_ > 0) || start_ >= 1) {}

  /// Returns whether another step is needed.
  bool step() noexcept {
    constexpr double leg_decay = 0.12;
    constexpr double last_step = 0.01;  // in standard errors; it leaves about the square of that
    if (done_) return false;
    const double c = -steps_ * std::log(root_);
    const double own = 1 / std::sqrt(1 + quantile_.decay * c);
    const double of_legs = leg_shift_ > 0 ? 1 / std::sqrt(1 + leg_decay * c) : 0;
    const double shortfall = start_ + error_ * (quantile_.shift * own + leg_shift_ * of_legs) - root_;
    const double bend =
        quantile_.shift * quantile_.decay * own * own * own + leg_shift_ * leg_decay * of_legs * of_legs * of_legs;
    const double slope = 1 - error_ * steps_ * bend / (2 * root_);
    const double move = slope > 0 ? shortfall / slope : shortfall;
    root_ += move;
    done_ = root_ >= 1 || (slope > 0 && std::abs(move) < last_step * error_);
    return !done_;
  }

  [[nodiscard]] std::optional<double> rate() const noexcept {
    if (!(start_ > 0)) return std::nullopt;
    return root_ >= 1 ? 0 : -std::log(root_);
  }

private:
  static constexpr double shift_per_leg = 0.48;

  t_quantile quantile_;
  double error_;
  double steps_;
  double leg_shift_;
  double start_;
  double root_;
  bool done_;
};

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
  constexpr int most_iterations = 30;
  const auto search = [=](const t_quantile& quantile) {
    return quantile_search(quantile, persistence, error, steps, legs);
  };
  std::array searches{search(median), search(low_end), search(high_end)};
  // Each step waits on a logarithm, a root and divisions, so the three take turns and the processor overlaps them.
  bool more = true;
  for (int iteration = 0; more && iteration < most_iterations; ++iteration) {
    more = false;
    for (quantile_search& each : searches) more |= each.step();
  }
  const std::optional<double> value = searches[0].rate();
  const std::optional<double> low = searches[1].rate();
  if (!value || !low) return std::nullopt;
  return quantity{*value, error / persistence, low, searches[2].rate()};
}

quantity per_time(quantity rate, double step) noexcept {
  rate.value /= step;
  for (std::optional<double>* const part : {&rate.se, &rate.low, &rate.high}) {
    if (*part) **part /= step;
  }
  return rate;
}

}  // namespace tickfit
