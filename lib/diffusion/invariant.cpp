#include "tickfit/diffusion/invariant.hpp"

#include "density/node_distribution.hpp"
#include "diffusion/hellinger_solver.hpp"
#include "diffusion/moment_covariance.hpp"
#include "numeric/delta_method.hpp"
#include "tickfit/core/state_archive.hpp"

#include <Eigen/Eigenvalues>
#include <stdexcept>

namespace tickfit {
namespace {

using field = hellinger_solver::field;
using moments = gated_moments<2>;

/// The grid's samples, without its overflow.
struct binned_samples {
  model_grid grid;
  field shares;
  double count = 0;
  double overflow_share = 0;
  std::array<field, 2> offsets;       // of each node from the samples' mean, in nodes
  std::array<double, 2> deviation{};  // in nodes
  sample_spread spread;

  template <std::size_t Dimension, std::size_t Nodes>
  explicit binned_samples(const binned_grid<Dimension, Nodes>& cells) noexcept
      : grid{Dimension, Nodes, {cells.axis(0), cells.axis(Dimension - 1)}}, shares(grid.size()) {
    cells.read(shares.data());
    const double all = shares.sum();
    const model_grid numbered{Dimension, Nodes, {}};
    for (std::size_t c = 0; c < Dimension; ++c) {
      offsets[c].resize(shares.size());
      numbered.fill({offsets[c].data(), grid.size()}, [c](double x, double y) { return c == 0 ? x : y; });
      shares *= offsets[c].min(Nodes - 1.0F - offsets[c]).min(1);
    }
    count = shares.sum();
    if (count <= 0) return;
    overflow_share = 1 - count / all;
    shares /= static_cast<float>(count);
    for (std::size_t c = 0; c < Dimension; ++c) {
      const float mean = (shares * offsets[c]).sum();
      offsets[c] -= mean;
      deviation[c] =
          std::sqrt(std::max(double{(shares * offsets[c].square()).sum()} - binning_variance, binning_variance));
      spread.mean[c] = grid.axes[c].value(mean);
      spread.deviation[c] = grid.axes[c].spacing * deviation[c];
    }
    constexpr double most_correlated = 0.9999;
    if constexpr (Dimension == 2) {
      spread.correlation = std::clamp((shares * offsets[0] * offsets[1]).sum() / (deviation[0] * deviation[1]),
                                      -most_correlated, most_correlated);
    }
  }

  /// Of samples more than a node below zero, in one dimension.
  [[nodiscard]] double negative_share() const noexcept {
    const double nodes_below = std::clamp(std::floor(grid.axes[0].node(0)), 0.0, static_cast<double>(grid.nodes));
    return shares.head(static_cast<Eigen::Index>(nodes_below)).sum();
  }
};

/// Each mode's persistence over one step, and its direction, on the samples as scaled by `units`.
std::pair<Eigen::Vector2d, Eigen::Matrix2d> modes_of(const moments::sums& sums, std::size_t dimension,
                                                     const Eigen::Vector2d& units, double lag) noexcept {
  const auto size = static_cast<Eigen::Index>(dimension);
  const auto symmetric = [&](moments::part rows, moments::part columns) {
    Eigen::Matrix2d block = Eigen::Matrix2d::Zero();
    block.topLeftCorner(size, size) = covariance_of(sums, dimension, rows, columns);
    return Eigen::Matrix2d((block + block.transpose()).cwiseQuotient(2 * units * units.transpose()));
  };
  constexpr double ridge = 1e-9;
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix2d> solver;
  const Eigen::Matrix2d whitening =
      solver.computeDirect(symmetric(moments::level, moments::level) + ridge * Eigen::Matrix2d::Identity())
          .operatorInverseSqrt();
  const Eigen::Matrix2d directions =
      whitening *
      solver.computeDirect(whitening * symmetric(moments::increment, moments::level) * whitening).eigenvectors();
  Eigen::Vector2d persistence;
  for (Eigen::Index k = 0; k < 2; ++k) {
    const auto along = [&](moments::part rows, moments::part columns) {
      return directions.col(k).dot(symmetric(rows, columns) * directions.col(k));
    };
    // The earlier sample is free of this one's quote noise, but says too little of a fast series.
    constexpr double strong_instrument = 0.5;
    const double instrument_strength = along(moments::level, moments::instrument);
    const double slope = instrument_strength > strong_instrument
                             ? along(moments::increment, moments::instrument) / instrument_strength
                             : solver.eigenvalues()[k];
    persistence[k] = std::pow(std::max(0.0, 1 + slope), 1 / lag);
  }
  return {persistence, directions};
}

hellinger_solver::serial_dependence dependence_of(const moments::sums& sums, double lag,
                                                  const binned_samples& samples) noexcept {
  const std::size_t dimension = samples.grid.dimension;
  const auto [persistence, directions] =
      modes_of(sums, dimension, {samples.spread.deviation[0], samples.spread.deviation[dimension - 1]}, lag);
  hellinger_solver::serial_dependence dependence;
  for (std::size_t c = 0; c < dimension; ++c) {
    // In one dimension the other mode is the empty second coordinate.
    const Eigen::Index mode = dimension == 2 ? static_cast<Eigen::Index>(c)
                                             : Eigen::Index{std::abs(directions(0, 1)) > std::abs(directions(0, 0))};
    dependence.modes[c] = field::Zero(samples.shares.size());
    for (std::size_t k = 0; k < dimension; ++k) {
      dependence.modes[c] += samples.offsets[k] *
                             static_cast<float>(directions(static_cast<Eigen::Index>(k), mode) / samples.deviation[k]);
    }
    // An estimated autocorrelation is low by about (1 + 3 rho) / n.
    dependence.persistence[c] =
        std::min(persistence[mode] + (1 + 3 * persistence[mode]) / samples.count, 1 - 1 / samples.count);
  }
  return dependence;
}

}  // namespace

invariant_estimator::any_grid invariant_estimator::grid_for(const window_options& window,
                                                            const invariant_options& options) {
  constexpr double half_width_of_line = 8;  // in robust deviations: room for skew and heavy tails
  constexpr double half_width_of_plane = 5.5;
  constexpr std::array<axis_source, 2> both{{{0, 0}, {1, 0}}};
  if (!options.model) throw std::invalid_argument("an invariant fit needs a model");
  if (window.dimension == 1) return robust_grid<1, 128>(window.window, {}, half_width_of_line);
  if (window.dimension != 2) throw std::invalid_argument("an invariant fit takes 1 or 2 coordinates");
  if (options.smooth_model) return robust_grid<2, 32>(window.window, both, half_width_of_plane);
  return robust_grid<2, 64>(window.window, both, half_width_of_plane);
}

invariant_estimator::invariant_estimator(const window_options& window, invariant_options options)
    : options_(std::move(options)), grid_(grid_for(window, options_)), moments_(window) {
  const auto names = options_.model->reported();
  if (names.size() > invariant_model::max_reported ||
      options_.model->parameter_count() > invariant_model::max_parameters) {
    throw std::invalid_argument("a model has at most 5 parameters, and reports at most 10 values");
  }
  for (const auto& each : names) positive_[reported_count_++] = each.positive;
}

// NOLINTBEGIN(bugprone-exception-escape): the variant always holds a grid

void invariant_estimator::advance(const sample_ring& ring) noexcept {
  std::visit([&ring](auto& grid) { grid.advance(ring); }, grid_);
  moments_.advance(ring);
}

void invariant_estimator::rebuild(const sample_ring& ring) noexcept {
  std::visit([&ring](auto& grid) { grid.rebuild(ring); }, grid_);
  moments_.rebuild(ring);
}

invariant_estimate invariant_estimator::solve(const sample_ring& ring) const noexcept {
  constexpr double min_count = 100;
  constexpr double max_negative_share = 0.01;
  constexpr double wide_bandwidth = 0.5;        // in deviations; with the model smoothed too, it costs no bias
  constexpr double unit_root_relaxations = 14;  // the 5% point of n (1 - rho) for a random walk
  invariant_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  if (result.status != status::ok) return result;
  result.status = status::unresolved;
  if (!std::visit([](const auto& grid) { return grid.has_scale(); }, grid_)) return result;
  const binned_samples samples = std::visit([](const auto& grid) { return binned_samples(grid.grid()); }, grid_);
  const moments::sums sums = moments_.total(ring);
  if (samples.count < min_count) return result;
  const invariant_model& model = *options_.model;
  if (model.nonnegative() && samples.negative_share() > max_negative_share) {
    result.status = status::outside_domain;
    return result;
  }
  if (sums.count < min_count) return result;

  const hellinger_solver::serial_dependence dependence =
      dependence_of(sums, static_cast<double>(moments_.lag()), samples);
  const double slowest = std::ranges::max(dependence.persistence);
  const double width = options_.smooth_model ? wide_bandwidth : std::pow(samples.count, -1.0 / 6);
  hellinger_solver fit(model, samples.grid, samples.shares,
                       {width * samples.deviation[0], width * samples.deviation[1]}, options_.smooth_model);
  const double fastest = std::ranges::min(std::span{dependence.persistence}.first(samples.grid.dimension));
  if (!fit.minimise(model.start(samples.spread), samples.count * (1 - fastest))) return result;

  const auto report = [&model](const hellinger_solver::vector& theta) { return model.report(as_parameters(theta)); };
  const auto values = report(fit.theta());
  const auto errors = propagated_errors(
      fit.theta(), hellinger_solver::matrix(fit.long_run_covariance(dependence) / samples.count), report);
  for (std::size_t i = 0; i < reported_count_; ++i) {
    if (!std::isfinite(values[i]) || (positive_[i] && values[i] <= 0)) continue;
    result.values[i] =
        positive_[i] ? quantity::positive(values[i], errors[i] / values[i]) : quantity::symmetric(values[i], errors[i]);
  }
  result.status = status::ok;
  result.misfit = quantity{fit.misfit()};
  result.n = std::visit([&ring](const auto& grid) { return grid.samples(ring); }, grid_);
  result.flags.set(flag::overflow, samples.overflow_share > flagged_overflow);
  result.flags.set(flag::not_stationary, samples.count * (1 - slowest) + 4 < unit_root_relaxations);
  return result;
}

// NOLINTEND(bugprone-exception-escape)

void invariant_estimator::exchange_state(state_archive& archive) {
  std::visit([&archive](auto& grid) { archive(grid); }, grid_);
  archive(moments_);
}

}  // namespace tickfit
