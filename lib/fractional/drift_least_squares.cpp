#include "fractional/drift_choice.hpp"
#include "fractional/drift_solver.hpp"

#include <stdexcept>

namespace tickfit {
namespace {

/// Sums over the window's steps. A residual is a step less its drift. Both are in units of a step's noise.
struct residual_sums {
  double steps = 0;
  drift_point residuals{};
  drift_point excess_squares{};  ///< of the residuals, over the 1 that the noise gives them
  double products = 0;           ///< of the two coordinates' residuals
  double drift_squares = 0;

  /// What Neuenkirch and Tindel bring to zero.
  [[nodiscard]] double excess() const noexcept { return excess_squares[0] + excess_squares[1]; }

  /// One equation cannot fix two parameters, so then the residuals must have the noise's mean and covariance too.
  [[nodiscard]] double cost(std::size_t parameters, double hurst) const noexcept {
    const auto squared_length = [](const drift_point& point) { return point[0] * point[0] + point[1] * point[1]; };
    if (parameters == 1) return excess() * excess() / (2 * steps);
    return squared_length(excess_squares) / (2 * steps) + products * products / steps +
           squared_length(residuals) / std::pow(steps, 2 * hurst);
  }
};

/// Neuenkirch and Tindel (2014): the parameters that leave residuals of the noise's own size. A solve evaluates the
/// drift at every sample for every node.
class least_squares_solver final : public drift_solver {
public:
  least_squares_solver(const window_options& window, const drift_options& options)
      : window_(window), drift_(options.drift), lattice_(options.ranges) {}

  void solve(const sample_ring& ring, const drift_input_values& inputs, drift_estimate& result) override {
    if (inputs.noise.hurst <= 0.5) {
      result.status = status::outside_domain;
      return;
    }
    std::vector<residual_sums> sums(lattice_.size());
    parameter_lattice::surface costs{};
    for (std::size_t node = 0; node < lattice_.size(); ++node) {
      sums[node] = sums_at(node, ring, inputs.noise);
      const double cost = sums[node].cost(lattice_.parameters(), inputs.noise.hurst);
      costs[node] = std::isfinite(cost) ? cost : std::numeric_limits<double>::infinity();
    }
    if (sums.front().steps < min_steps) {
      result.status = status::unresolved;
      return;
    }
    if (lattice_.parameters() == 1 && report_root(sums, result)) return;
    report_least_cost(lattice_, costs, result);
    result.flags.set(flag::misfit, lattice_.parameters() == 1 && result.status == status::ok);
  }

private:
  static constexpr double min_steps = min_samples / 2.0;

  [[nodiscard]] residual_sums sums_at(std::size_t node, const sample_ring& ring, const drift_noise& noise) const {
    const std::size_t dimension = window_.dimension;
    const double step_scale = std::pow(window_.dt, noise.hurst);
    const drift_point per_noise{1 / (noise.sigma[0] * step_scale), 1 / (noise.sigma[1] * step_scale)};
    drift_->set_parameters(lattice_.theta(lattice_.place_of(node)));
    residual_sums sums;
    for (std::uint64_t i = ring.first() + 1; i < ring.head(); ++i) {
      if (*ring.runs(i) == 0) continue;
      const drift_point before{*ring.values(i - 1), dimension == 2 ? *ring.values(i - 1, 1) : 0};
      const drift_point slope = drift_->at(before);
      drift_point residual{};
      for (std::size_t c = 0; c < dimension; ++c) {
        const double pull = window_.dt * slope[c] * per_noise[c];
        residual[c] = (*ring.values(i, c) - before[c]) * per_noise[c] - pull;
        sums.residuals[c] += residual[c];
        sums.excess_squares[c] += residual[c] * residual[c] - 1;
        sums.drift_squares += pull * pull;
      }
      sums.products += residual[0] * residual[1];
      ++sums.steps;
    }
    return sums;
  }

  /// False if there is no root. Of several it takes that of the strongest drift, as the larger root is for fOU.
  bool report_root(std::span<const residual_sums> sums, drift_estimate& result) const noexcept {
    double strongest = -1;
    for (std::size_t node = 0; node + 1 < sums.size(); ++node) {
      const double here = sums[node].excess();
      const double next = sums[node + 1].excess();
      if (!std::isfinite(here - next) || (here < 0) == (next < 0)) continue;
      result.flags.set(flag::ambiguous, result.theta[0].has_value());
      const double share = here / (here - next);
      const double strength = std::lerp(sums[node].drift_squares, sums[node + 1].drift_squares, share);
      if (strength <= strongest) continue;
      strongest = strength;
      result.theta[0] = quantity{lattice_.value(0, static_cast<double>(node) + share)};
    }
    return result.theta[0].has_value();
  }

  window_options window_;
  std::shared_ptr<drift_function> drift_;
  parameter_lattice lattice_;
};

}  // namespace

std::unique_ptr<drift_solver> make_least_squares_solver(const window_options& window, const drift_options& options) {
  if (options.hurst && *options.hurst <= 0.5)
    throw std::invalid_argument("drift.method least-squares needs a drift.hurst above 0.5; try another method");
  return std::make_unique<least_squares_solver>(window, options);
}

}  // namespace tickfit
