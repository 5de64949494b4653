#include "tickfit/diffusion/gated_moments.hpp"

#include "numeric/order_statistics.hpp"
#include "tickfit/window/robust_scale.hpp"
#include "window/block_array.hpp"

#include <Eigen/Cholesky>

namespace tickfit {
namespace {

constexpr std::size_t max_picks = 512;
/// The 99.99% points of chi-squared, by degrees of freedom from 1.
constexpr std::array<double, max_group_dimension> ordinary_limits{15.14, 18.42, 21.11, 23.51,
                                                                  25.74, 27.86, 29.88, 31.83};

/// Increments spread over the window. Coordinates past the dimension are zero.
template <std::size_t Capacity> struct increment_picks {
  using vector = Eigen::Matrix<double, Capacity, 1>;

  increment_picks(const sample_ring& ring, std::size_t dimension, std::size_t lag) noexcept {
    const std::size_t pairs = ring.size() - std::min(lag, ring.size());
    const std::size_t picks = std::min(max_picks, pairs);
    for (std::size_t i = 0; i < picks; ++i) {
      const std::uint64_t start = ring.first() + stride_pick(i, picks, pairs);
      if (*ring.runs(start + lag) < lag) continue;
      vector& increment = values[count];
      increment.setZero();
      for (std::size_t c = 0; c < dimension; ++c)
        increment.data()[c] = *ring.values(start + lag, c) - *ring.values(start, c);
      moving_share += (increment.array() != 0).template cast<double>().matrix();
      ++count;
    }
    moving_share /= static_cast<double>(std::max<std::size_t>(count, 1));
    least_moving_share = moving_share.head(static_cast<Eigen::Index>(dimension)).minCoeff();
  }

  /// Of the increments that are not zero.
  [[nodiscard]] robust_scale scale_of(std::size_t coordinate) const noexcept {
    std::array<double, max_picks> moves;
    std::size_t found = 0;
    for (std::size_t i = 0; i < count; ++i) {
      moves[found] = values[i].data()[coordinate];
      found += std::size_t{moves[found] != 0};
    }
    return robust_scale::of({moves.data(), found}, 0);
  }

  std::array<vector, max_picks> values;
  std::size_t count = 0;
  vector moving_share = vector::Zero();
  double least_moving_share = 0;
};

}  // namespace

// The pairwise update of Chan, Golub and LeVeque.
template <std::size_t Capacity>
auto gated_moments<Capacity>::sums::operator+(const sums& other) const noexcept -> sums {
  if (count == 0) return other;
  sums total = *this;
  if (other.count == 0) return total;
  total.count += other.count;
  const double other_share = other.count / total.count;
  std::array<double, max_size> gaps{};
  for (std::size_t i = 0; i < max_size; ++i) gaps[i] = other.means[i] - means[i];
  for (std::size_t i = 0; i < max_size; ++i) {
    total.means[i] += gaps[i] * other_share;
    for (std::size_t j = 0; j < max_size; ++j)
      total.scatter[i][j] += other.scatter[i][j] + count * other_share * gaps[i] * gaps[j];
  }
  return total;
}

template <std::size_t Capacity> void gated_moments<Capacity>::advance(const sample_ring& ring) noexcept {
  constexpr std::size_t reviews_per_window = 4;
  if (clock_.completes_block(ring) && ring.head() - reviewed_ >= ring.size() / reviews_per_window) {
    reviewed_ = ring.head();
    if (const gate fresh = place_gate(ring); !still_serves(fresh)) install(ring, fresh);
  }
  sum_.advance(ring, [&](auto... range) { return terms(ring, range...); });
}

template <std::size_t Capacity> void gated_moments<Capacity>::rebuild(const sample_ring& ring) noexcept {
  clock_.reset(ring);
  reviewed_ = ring.head();
  install(ring, place_gate(ring));
}

template <std::size_t Capacity>
void gated_moments<Capacity>::install(const sample_ring& ring, const gate& fresh) noexcept {
  gate_ = fresh;
  sum_.clear(gate_.lag + instrument_lag(gate_.lag));
  sum_.advance(ring, [&](auto... range) { return terms(ring, range...); });
}

template <std::size_t Capacity>
auto gated_moments<Capacity>::place_gate(const sample_ring& ring) const noexcept -> gate {
  using vector = Eigen::Matrix<double, Capacity, 1>;
  using matrix = Eigen::Matrix<double, Capacity, Capacity>;
  constexpr std::size_t max_lag = 64;
  constexpr double enough_moving = 0.6;
  constexpr double least_moving = 0.2;
  constexpr double first_gate_in_scales = 4;
  constexpr int passes = 3;

  gate made;
  increment_picks<Capacity> picks(ring, dimension_, made.lag);
  while (picks.least_moving_share < enough_moving &&
         lag_ratio * made.lag <= std::min(max_lag, ring.size() / min_samples_per_lag)) {
    made.lag *= lag_ratio;
    picks = increment_picks<Capacity>(ring, dimension_, made.lag);
  }
  made.sticky = picks.least_moving_share < enough_moving;
  if (picks.least_moving_share < least_moving) return made;

  vector per_scale = vector::Ones();
  for (std::size_t c = 0; c < dimension_; ++c) {
    const robust_scale moves = picks.scale_of(c);
    // Steps of one size have no spread about their median.
    made.scale[c] = std::max(moves.scale, std::abs(moves.centre) / first_gate_in_scales);
    made.centre[c] = picks.moving_share.data()[c] == 1 ? moves.centre : 0;
    per_scale.data()[c] = 1 / made.scale[c];
  }
  matrix whitening = matrix::Identity();
  for (int pass = 0; pass < passes; ++pass) {
    matrix covariance = matrix::Zero();
    double kept = 0;
    for (std::size_t i = 0; i < picks.count; ++i) {
      const vector scaled = (picks.values[i] - vector::Map(made.centre.data())).cwiseProduct(per_scale);
      const bool ordinary = pass == 0 ? scaled.cwiseAbs().maxCoeff() <= first_gate_in_scales
                                      : whitening.lazyProduct(scaled).squaredNorm() < ordinary_limits[dimension_ - 1];
      if (!ordinary) continue;
      covariance += scaled.lazyProduct(scaled.transpose());
      ++kept;
    }
    covariance /= kept;
    // Zero increments must not make a coordinate's real moves look wild.
    covariance.diagonal() =
        (picks.moving_share.array() > 0).select(covariance.diagonal().cwiseQuotient(picks.moving_share), 1);
    const Eigen::LLT<matrix> factors(covariance);
    constexpr double least_pivot = 1e-6;
    if (kept == 0 || factors.info() != Eigen::Success || !(factors.matrixLLT().diagonal().minCoeff() > least_pivot))
      return made;
    for (Eigen::Index c = 0; c < whitening.cols(); ++c)
      whitening.col(c) = factors.matrixL().solve(vector(vector::Unit(c)));
  }
  for (std::size_t i = 0; i < dimension_; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      made.whitening[i][j] = whitening(static_cast<Eigen::Index>(i), static_cast<Eigen::Index>(j)) / made.scale[j];
  }
  made.usable = true;
  return made;
}

template <std::size_t Capacity> bool gated_moments<Capacity>::still_serves(const gate& fresh) const noexcept {
  const auto alike = [](double a, double b) { return a <= scale_tolerance * b && b <= scale_tolerance * a; };
  bool serves = gate_.usable == fresh.usable && gate_.lag == fresh.lag && gate_.sticky == fresh.sticky;
  for (std::size_t c = 0; serves && fresh.usable && c < dimension_; ++c) {
    serves = alike(gate_.whitening[c][c], fresh.whitening[c][c]) && alike(gate_.scale[c], fresh.scale[c]) &&
             std::abs(gate_.centre[c] - fresh.centre[c]) < fresh.scale[c] / 2;
  }
  return serves;
}

template <std::size_t Capacity>
auto gated_moments<Capacity>::terms(const sample_ring& ring, std::uint64_t first, std::size_t count) const noexcept
    -> sums {
  sums total;
  if (!gate_.usable) return total;
  const std::size_t reach = gate_.lag + instrument_lag(gate_.lag);
  const double lead_share = static_cast<double>(instrument_lag(gate_.lag)) / static_cast<double>(gate_.lag);
  std::array<block_array, max_size> parts;
  block_array increment_length = block_array::Zero();
  block_array lead_length = block_array::Zero();
  for (std::size_t c = 0; c < dimension_; ++c) {
    parts[instrument * dimension_ + c] = block_array::Map(ring.values(first - reach, c));
    parts[level * dimension_ + c] = block_array::Map(ring.values(first - gate_.lag, c));
    parts[increment * dimension_ + c] = block_array::Map(ring.values(first, c)) - parts[level * dimension_ + c];
    block_array whitened_increment = block_array::Zero();
    block_array whitened_lead = block_array::Zero();
    for (std::size_t k = 0; k <= c; ++k) {
      whitened_increment += gate_.whitening[c][k] * (parts[increment * dimension_ + k] - gate_.centre[k]);
      whitened_lead += gate_.whitening[c][k] * (parts[level * dimension_ + k] - parts[instrument * dimension_ + k] -
                                                lead_share * gate_.centre[k]);
    }
    increment_length += whitened_increment.square();
    lead_length += whitened_lead.square();
  }
  block_array counted = unbroken(ring, first, count, reach);
  const double limit = ordinary_limits[dimension_ - 1];
  for (Eigen::Index i = 0; i < counted.size(); ++i)
    counted[i] = std::max(increment_length[i], lead_length[i]) < limit ? counted[i] : 0;
  total.count = counted.sum();
  if (total.count == 0) return total;

  Eigen::Index origin = 0;  // a term that counts, so that a wild one costs no precision
  while (counted[origin] == 0) ++origin;
  for (std::size_t i = 0; i < 3 * dimension_; ++i) {
    const double base = parts[i][origin];
    parts[i] = (parts[i] - base) * counted;
    const double offset = parts[i].sum() / total.count;
    parts[i] -= offset * counted;
    total.means[i] = base + offset;
    for (std::size_t j = 0; j <= i; ++j) total.scatter[i][j] = total.scatter[j][i] = (parts[i] * parts[j]).sum();
  }
  return total;
}

template <std::size_t Capacity> auto gated_moments<Capacity>::total(const sample_ring& ring) const noexcept -> sums {
  return sum_.total(ring, [&](auto... range) { return terms(ring, range...); });
}

template class gated_moments<2>;
template class gated_moments<max_group_dimension>;

}  // namespace tickfit
