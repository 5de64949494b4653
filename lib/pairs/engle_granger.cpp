#include "tickfit/pairs/engle_granger.hpp"

#include "tickfit/pairs/lagged_sums.hpp"

#include <Eigen/Core>
#include <numbers>
#include <stdexcept>
#include <utility>

namespace tickfit {
namespace {

/// This many pairs are solved side by side.
constexpr Eigen::Index pair_lanes = 16;
using lane_array = Eigen::Array<double, pair_lanes, 1>;
using lanes_by_lag = std::array<lane_array, most_lagged_steps + 2>;

/// What the regressions need of a series u[0..n), less its mean, beside its products with another.
struct series_moments {
  lanes_by_lag squares;  // Σ u[t]², and then for each lag Σ (u[t] - u[t - lag])²
  lanes_by_lag oldest;   // u[0], u[1], ...
  lanes_by_lag newest;   // u[n - 1], u[n - 2], ...
};

/// Some columns, centred. Each table has a row for each of them, and rows of zeros to fill the last lanes.
class centred_columns {
public:
  centred_columns(const universe& prices, row_range rows, std::span<const std::uint32_t> columns, std::size_t lags)
      : levels_(rows.size(), columns.size()), reach_(static_cast<Eigen::Index>(lags) + 2),
        squares_(Eigen::ArrayXXd::Zero(levels_.cols() + pair_lanes, reach_)), oldest_(squares_), newest_(squares_) {
    const Eigen::Index n = levels_.rows();
    for (Eigen::Index i = 0; i < levels_.cols(); ++i) {
      const double* const values = prices.columns[columns[static_cast<std::size_t>(i)]].in(rows).data();
      auto level = levels_.col(i);
      level = Eigen::ArrayXd::Map(values, n) - values[0];  // which leaves a constant series exactly zero
      level.array() -= level.mean();
      for (Eigen::Index lag = 0; lag < reach_; ++lag) {
        squares_(i, lag) = lag == 0 ? level.squaredNorm() : (level.tail(n - lag) - level.head(n - lag)).squaredNorm();
        oldest_(i, lag) = level[lag];
        newest_(i, lag) = level[n - 1 - lag];
      }
    }
  }

  [[nodiscard]] Eigen::Index count() const noexcept { return levels_.cols(); }

  [[nodiscard]] Eigen::Index rows() const noexcept { return levels_.rows(); }

  /// Some rows of the levels for a lag of 0, and otherwise of the steps over that lag, which are made in `room`.
  [[nodiscard]] Eigen::Block<const Eigen::MatrixXd> factors(Eigen::Index lag, Eigen::Index first, Eigen::Index size,
                                                            Eigen::MatrixXd& room) const {
    if (lag == 0) return levels_.middleRows(first, size);
    room.topRows(size) = levels_.middleRows(first, size) - levels_.middleRows(first - lag, size);
    return std::as_const(room).topRows(size);
  }

  /// Puts the columns from `first` on in the lanes.
  void load_each(Eigen::Index first, series_moments& out) const noexcept {
    load(out, [first](const auto& of_lag) { return lane_array(of_lag.template segment<pair_lanes>(first)); });
  }
  /// Puts one column in every lane.
  void load_one(Eigen::Index column, series_moments& out) const noexcept {
    load(out, [column](const auto& of_lag) { return lane_array::Constant(of_lag[column]); });
  }

private:
  template <class Pick> void load(series_moments& out, Pick pick) const noexcept {
    for (Eigen::Index lag = 0; lag < reach_; ++lag) {
      const auto place = static_cast<std::size_t>(lag);
      out.squares[place] = pick(squares_.col(lag));
      out.oldest[place] = pick(oldest_.col(lag));
      out.newest[place] = pick(newest_.col(lag));
    }
  }

  Eigen::MatrixXd levels_;
  Eigen::Index reach_;
  Eigen::ArrayXXd squares_;
  Eigen::ArrayXXd oldest_;
  Eigen::ArrayXXd newest_;
};

/// The Dickey-Fuller regression of residuals, over the rows t from lags + 1 on. d[a] is u[t - a] - u[t - a - 1].
class residual_regression {
public:
  residual_regression(std::size_t rows, std::size_t lags) noexcept
      : lags_(lags), freedom_(static_cast<double>(rows - 2 * lags - 2)) {}

  /// For `leg` on `other`. `cross` is as their `squares`, for their products. NaN where there is no residual.
  [[nodiscard]] lane_array t(const series_moments& explained, const series_moments& regressor,
                             const lanes_by_lag& cross) noexcept {
    constexpr double least_residual_share = 1e-12;
    const lane_array ratio = cross[0] / regressor.squares[0];
    for (std::size_t lag = 0; lag <= lags_ + 1; ++lag) {
      residual_.squares[lag] = explained.squares[lag] - ratio * (2 * cross[lag] - ratio * regressor.squares[lag]);
      residual_.oldest[lag] = explained.oldest[lag] - ratio * regressor.oldest[lag];
      residual_.newest[lag] = explained.newest[lag] - ratio * regressor.newest[lag];
    }
    fill_distances();
    fill_products();
    return (residual_.squares[0] > least_residual_share * explained.squares[0]).select(solve(), NAN);
  }

private:
  /// Σ (u[t - a] - u[t - b])² is the whole sum at that lag, less the terms outside the regression's rows.
  void fill_distances() noexcept {
    const auto& [squares, oldest, newest] = residual_;
    for (std::size_t a = 0; a <= lags_ + 1; ++a) {
      distances_[a][a].setZero();
      for (std::size_t b = a + 1; b <= lags_ + 1; ++b) {
        const std::size_t lag = b - a;
        lane_array sum = squares[lag];
        for (std::size_t i = lag; i + a <= lags_; ++i) sum -= (oldest[i] - oldest[i - lag]).square();
        for (std::size_t i = 0; i < a; ++i) sum -= (newest[i] - newest[i + lag]).square();
        distances_[a][b] = distances_[b][a] = sum;
      }
    }
  }

  /// The lower triangle for d[0], u[t - 1], d[1], ..., d[lags]; each product follows from four sums of squares.
  void fill_products() noexcept {
    const auto& [squares, oldest, newest] = residual_;
    const auto place = [](std::size_t lag) { return lag == 0 ? 0 : lag + 1; };
    products_[1][1] = squares[0] - newest[0].square();
    for (std::size_t i = 0; i < lags_; ++i) products_[1][1] -= oldest[i].square();
    for (std::size_t a = 0; a <= lags_; ++a) {
      const lane_array ends = newest[a].square() - oldest[lags_ - a].square();
      (a == 0 ? products_[1][0] : products_[a + 1][1]) = (ends - distances_[1][a] + distances_[1][a + 1]) / 2;
      for (std::size_t b = 0; b <= a; ++b) {
        products_[place(a)][place(b)] =
            (distances_[a][b + 1] + distances_[a + 1][b] - distances_[a][b] - distances_[a + 1][b + 1]) / 2;
      }
    }
  }

  [[nodiscard]] lane_array solve() noexcept {
    for (std::size_t pivot = lags_ + 1; pivot > 1; --pivot) {
      const lane_array inverse = products_[pivot][pivot].inverse();
      for (std::size_t row = 0; row < pivot; ++row) {
        const lane_array share = products_[pivot][row] * inverse;
        for (std::size_t column = 0; column <= row; ++column)
          products_[row][column] -= share * products_[pivot][column];
      }
    }
    // As a correlation, so that no power of the prices' scale can overflow.
    const lane_array correlation = products_[1][0] / (products_[0][0].sqrt() * products_[1][1].sqrt());
    return correlation * (freedom_ / (1 - correlation.square())).sqrt();
  }

  std::size_t lags_;
  double freedom_;
  series_moments residual_;
  std::array<lanes_by_lag, most_lagged_steps + 2> distances_;
  std::array<lanes_by_lag, most_lagged_steps + 2> products_;
};

/// For each lag, the products of `left`'s factors (down) with `right`'s. With no `right` it is the lower triangle of
/// `left`'s own.
std::vector<Eigen::MatrixXd> cross_products(const centred_columns& left, const centred_columns& right,
                                            std::size_t lags) {
  const bool own = right.count() == 0;
  std::vector<Eigen::MatrixXd> products(lags + 2);
  constexpr Eigen::Index rows_in_cache = 128;
  Eigen::MatrixXd left_room(rows_in_cache, left.count());
  Eigen::MatrixXd right_room(rows_in_cache, right.count());
  for (Eigen::Index lag = 0; Eigen::MatrixXd & each : products) {
    each.setZero(left.count() + pair_lanes, own ? left.count() : right.count());
    auto filled = each.topRows(left.count());
    for (Eigen::Index first = lag; first < left.rows(); first += rows_in_cache) {
      const Eigen::Index size = std::min(rows_in_cache, left.rows() - first);
      const auto factors = left.factors(lag, first, size, left_room);
      if (own) {
        filled.selfadjointView<Eigen::Lower>().rankUpdate(factors.transpose());
      } else {
        filled.noalias() += factors.transpose() * right.factors(lag, first, size, right_room);
      }
    }
    ++lag;
  }
  return products;
}

void keep_if_finite(const engle_granger_pair& pair, std::vector<engle_granger_pair>& kept) {
  if (!std::isfinite(pair.t_ab + pair.t_ba)) return;
  const auto [a, b] = pair.legs;
  kept.push_back(a < b ? pair : engle_granger_pair{{b, a}, pair.t_ba, pair.t_ab});
}

}  // namespace

double engle_granger_p_value(double t) noexcept {
  // The normal quantile of the p-value is a polynomial in t, for two series and a constant.
  constexpr double least_t = -18.86;
  constexpr double tail_t = -2.62;
  constexpr double most_t = 0.92;
  if (t < least_t) return 0;
  if (t > most_t) return 1;
  const double quantile =
      t <= tail_t ? 2.92 + t * (1.5012 + t * 0.039796) : 2.1945 + t * (0.64695 + t * (-0.29198 + t * -0.042377));
  return std::erfc(-quantile / std::numbers::sqrt2) / 2;
}

std::vector<engle_granger_pair> engle_granger_block(const universe& prices, row_range rows,
                                                    std::span<const std::uint32_t> left,
                                                    std::span<const std::uint32_t> right, std::size_t lags) {
  if (lags > most_lagged_steps || rows.size() <= 2 * lags + 2)
    throw std::invalid_argument("the Engle-Granger test takes 0 to 12 lags, and over 2 lags + 2 rows");
  const centred_columns down(prices, rows, left, lags);
  const centred_columns across(prices, rows, right, lags);
  const std::vector<Eigen::MatrixXd> products = cross_products(down, across, lags);
  const bool own = right.empty();
  const std::span<const std::uint32_t> others = own ? left : right;

  std::vector<engle_granger_pair> pairs;
  pairs.reserve(left.size() * others.size() / (own ? 2 : 1));
  residual_regression regression(rows.size(), lags);
  series_moments legs;
  series_moments other;
  lanes_by_lag cross;
  for (Eigen::Index j = 0; const std::uint32_t other_column : others) {
    (own ? down : across).load_one(j, other);
    for (Eigen::Index first = own ? j + 1 : 0; first < down.count(); first += pair_lanes) {
      down.load_each(first, legs);
      for (std::size_t lag = 0; lag < products.size(); ++lag)
        cross[lag] = products[lag].col(j).segment<pair_lanes>(first);
      const lane_array on_other = regression.t(legs, other, cross);
      const lane_array on_legs = regression.t(other, legs, cross);
      for (Eigen::Index lane = 0; lane < std::min(pair_lanes, down.count() - first); ++lane) {
        const std::uint32_t column = left[static_cast<std::size_t>(first + lane)];
        keep_if_finite({{column, other_column}, on_other[lane], on_legs[lane]}, pairs);
      }
    }
    ++j;
  }
  return pairs;
}

}  // namespace tickfit
