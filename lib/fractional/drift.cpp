#include "tickfit/fractional/drift.hpp"

#include "fractional/drift_table.hpp"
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

std::variant<drift_line_grid, drift_square_grid> grid_for(const window_options& window) {
  if (window.dimension == 1) return drift_line_grid(window.window, {}, law_grid::half_width(1));
  return drift_square_grid(window.window, {{{0}, {1}}}, law_grid::half_width(2));
}

struct window_law {
  law_grid grid;
  law_profile law;
  std::size_t samples;
};

template <class Levels> std::optional<window_law> law_of(const Levels& levels, const sample_ring& ring) noexcept {
  if (!levels.has_scale()) return std::nullopt;
  law_grid grid{Levels::dimension};
  for (std::size_t c = 0; c < Levels::dimension; ++c) grid.axes[c] = levels.grid().axis(c);
  law_profile::masses shares{};
  levels.grid().read(shares.data(), static_cast<double>(levels.samples(ring)));
  return window_law{grid, {grid, shares}, levels.samples(ring)};
}

/// The least of window, window / 2, window / 4, ... that holds the samples, so that a filling window seldom needs new
/// trials.
std::size_t trial_length(const sample_ring& ring) noexcept {
  std::size_t length = ring.window();
  while (length / 2 >= ring.size()) length /= 2;
  return length;
}

/// Stretches the intervals over every node of a confidence set.
void cover(const parameter_lattice& lattice, const parameter_lattice::region& set, drift_estimate& result) noexcept {
  for (std::size_t node = 0; node < lattice.size(); ++node) {
    if (!set[node]) continue;
    const drift_point theta = lattice.theta(lattice.place_of(node));
    for (std::size_t j = 0; j < theta.size(); ++j) {
      parameter& number = result.theta[j];
      if (!number || !number->low || !number->high) continue;
      number->low = std::min(*number->low, theta[j]);
      number->high = std::max(*number->high, theta[j]);
    }
  }
}

/// Fills in the parameters, their errors and the flags. `span` is the window's length in time.
void report(drift_table& table, const drift_match& match, const drift_trials& trials,
            const drift_inputs::values& inputs, double span, drift_estimate& result) {
  constexpr double min_relaxation_times = 20;
  constexpr double misfit_margin = 1.25;
  constexpr double interpolation_error = 0.25;
  constexpr double half_node = 0.5;
  const parameter_lattice& lattice = table.lattice();
  const drift_node_traits& traits = table.traits(match.best.node);
  const double samples_ratio = trials.samples / static_cast<double>(result.n);
  const double variance_factor =
      std::pow(samples_ratio, samples_ratio < 1 ? 2 * table.convergence_rate() : 1) + trials.table_share;

  for (std::size_t j = 0; j < lattice.parameters(); ++j) {
    const double place = match.best.place[j];
    const double sampling = trials.rmse[j] * std::sqrt(variance_factor);
    const double from_inputs =
        std::hypot(traits.shift_by_hurst[j] * inputs.hurst_se, traits.shift_by_log_sigma[j] * inputs.log_step_sigma_se);
    const double error = std::hypot(sampling, from_inputs, traits.coarse ? half_node / z_95 : 0);
    result.flags.set(flag::at_bound, match.best.on_edge[j]);
    result.theta[j] = match.best.on_edge[j]
                          ? quantity{lattice.value(j, place)}
                          : quantity{lattice.value(j, place), error * lattice.spacing(j, place),
                                     lattice.value(j, place - z_95 * error), lattice.value(j, place + z_95 * error)};
    if (const double bound = traits.information.least_error(j, span); usable(bound)) {
      result.cramer_rao[j] = quantity{bound};
      result.information[j] = quantity{traits.information.diagonal[j]};
    }
  }

  parameter_lattice::region plausible;
  for (std::size_t node = 0; node < lattice.size(); ++node)
    plausible[node] = match.distances[node] - match.least <= trials.excess_95 * variance_factor;
  if ((plausible & ~lattice.connected(plausible, match.best.node)).any()) {
    result.flags.set(flag::ambiguous);
    cover(lattice, plausible, result);
  }
  const double largest_misfit = misfit_margin * trials.largest_misfit * variance_factor +
                                interpolation_error * std::max(0.0, match.node_misfit - match.misfit);
  result.flags.set(flag::misfit, match.misfit > largest_misfit);
  result.flags.set(flag::short_window, span < min_relaxation_times * traits.relaxation_time);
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
    : window_(checked(window)), options_(checked(std::move(options), window)), levels_(grid_for(window)),
      inputs_(window, options_.hurst, options_.sigma) {}

drift_estimator::~drift_estimator() = default;

// NOLINTBEGIN(bugprone-exception-escape): the variant always has a value, and no solve can go on without memory

void drift_estimator::advance(const sample_ring& ring) noexcept {
  std::visit([&](auto& levels) { levels.advance(ring); }, levels_);
  inputs_.advance(ring);
}

void drift_estimator::rebuild(const sample_ring& ring) noexcept {
  std::visit([&](auto& levels) { levels.rebuild(ring); }, levels_);
  inputs_.rebuild(ring);
}

drift_estimate drift_estimator::solve(const sample_ring& ring) const noexcept {
  constexpr double max_misfit = 1;  // the two laws then share half their mass at most
  drift_estimate result;
  static_cast<outcome&>(result) = ring.assess();
  if (result.status != status::ok) return result;
  const auto data = std::visit([&](const auto& levels) { return law_of(levels, ring); }, levels_);
  const std::optional<drift_inputs::values>& inputs = inputs_.held();
  if (!data || !inputs) {
    result.status = data ? inputs_.state().status : status::unresolved;
    return result;
  }
  result.n = data->samples;
  result.flags |= inputs_.state().flags;
  result.flags.set(flag::inputs_estimated, inputs_.estimated());
  result.hurst = quantity{inputs->noise.hurst};
  for (std::size_t c = 0; c < window_.dimension; ++c) result.sigma[c] = quantity{inputs->noise.sigma[c]};

  if (!table_ || table_->noise() != inputs->noise) {
    table_.reset();
    table_ = std::make_unique<drift_table>(options_, inputs->noise, window_.dt);
  }
  result.status = status::outside_domain;
  if (!table_->has_laws()) {
    result.flags.set(flag::not_stationary);
    return result;
  }
  const drift_match match = table_->match(data->grid, data->law);
  result.misfit = quantity{match.misfit};
  if (match.node_misfit > max_misfit) return result;
  result.status = status::ok;
  report(*table_, match, table_->trials(match.best.node, trial_length(ring)), *inputs,
         static_cast<double>(result.n) * window_.dt, result);
  return result;
}

// NOLINTEND(bugprone-exception-escape)

void drift_estimator::exchange_state(state_archive& archive) {
  std::visit([&archive](auto& grid) { archive(grid); }, levels_);
  archive(inputs_);
}

}  // namespace tickfit
