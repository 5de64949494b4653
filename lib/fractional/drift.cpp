#include "tickfit/fractional/drift.hpp"

#include "fractional/drift_lattice.hpp"
#include "fractional/drift_scheme.hpp"
#include "fractional/drift_solver.hpp"
#include "tickfit/core/state_archive.hpp"

#include <stdexcept>

namespace tickfit {
namespace {

void require(bool holds, const char* message) {
  if (!holds) throw std::invalid_argument(message);
}

drift_options checked(drift_options options, const window_options& window) {
  require(options.drift && options.drift->dimension() == window.dimension,
          "the drift must have a part for each coordinate of the series");
  require(!window.averaged, "the fit drift does not apply to the transform velocity");
  require(options.ranges.size() == 1 || options.ranges.size() == 2, "a drift has one or two parameters");
  for (const auto [low, high] : options.ranges)
    require(usable(low) && usable(high) && low < high, "drift.bounds must run from a lower number to a higher");
  require(options.distance != drift_distance::quadratic || options.ranges.size() == 1,
          "drift.distance quadratic compares one number, so it cannot find two parameters");
  require(!options.hurst || (*options.hurst >= 0.01 && *options.hurst <= 0.99),
          "drift.hurst must be from 0.01 to 0.99");
  require(!options.sigma || (*options.sigma > 0 && usable(*options.sigma)), "drift.sigma must be positive");
  return options;
}

/// The likelihood refines H and sigma itself, so rough ones will do for a fast series.
hurst_pull pull_for(const drift_options& options) noexcept {
  if (options.method != drift_method::likelihood) return hurst_pull::linear;
  return options.hurst ? hurst_pull::none : hurst_pull::slow;
}

std::unique_ptr<drift_solver> solver_for(const window_options& window, const drift_options& options) {
  switch (options.method) {
  case drift_method::distance: return make_distance_solver(window, options);
  case drift_method::likelihood: return make_likelihood_solver(window, options);
  case drift_method::least_squares: return make_least_squares_solver(window, options);
  case drift_method::signature: return make_signature_solver(window, options);
  }
  throw std::invalid_argument("drift.method: there is no such method");
}

}  // namespace

bool has_stationary_law(const drift_options& options, double dt) {
  const parameter_lattice lattice(options.ranges);
  const auto last = static_cast<double>(lattice.side() - 1);
  const std::array places{last / 2, last, 0.0};
  const std::vector<double> sigmas = options.sigma ? std::vector{*options.sigma} : std::vector{1.0, 1e-3, 1e3};
  for (const double sigma : sigmas) {
    for (std::size_t i = 0; i < (lattice.parameters() == 1 ? 3 : 9); ++i) {
      options.drift->set_parameters(lattice.theta({places[i % 3], places[i / 3]}));
      if (probe_drift(*options.drift, {options.hurst.value_or(0.5), {sigma, sigma}}, dt, 1)) return true;
    }
  }
  return false;
}

drift_estimator::drift_estimator(const window_options& window, drift_options options)
    : window_(checked(window)), options_(checked(std::move(options), window)), solver_(solver_for(window_, options_)),
      inputs_(window, options_.hurst, options_.sigma, pull_for(options_)) {}

drift_estimator::~drift_estimator() = default;

void drift_estimator::advance(const sample_ring& ring) noexcept {
  solver_->advance(ring);
  inputs_.advance(ring);
}

void drift_estimator::rebuild(const sample_ring& ring) noexcept {
  solver_->rebuild(ring);
  inputs_.rebuild(ring);
}

drift_estimate drift_estimator::solve(const sample_ring& ring) const {
  drift_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  if (result.status != status::ok) return result;
  const std::optional<drift_inputs::values>& inputs = inputs_.held();
  if (!inputs) {
    result.status = inputs_.state().status;
    return result;
  }
  result.flags |= inputs_.state().flags;
  result.flags.set(flag::inputs_estimated, inputs_.estimated());
  result.hurst = quantity{inputs->noise.hurst};
  for (std::size_t c = 0; c < window_.dimension; ++c) result.sigma[c] = quantity{inputs->noise.sigma[c]};
  try {
    solver_->solve(ring, *inputs, result);
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(
        "out of memory in the fit drift, whose simulations take up to 50 MiB to make; allow it more, "
        "or fit fewer series with --symbols");
  }
  return result;
}

void drift_estimator::exchange_state(state_archive& archive) {
  solver_->exchange_state(archive);
  archive(inputs_);
}

}  // namespace tickfit
