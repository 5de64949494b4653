#include "fractional/drift_table.hpp"

#include "fractional/shared_tables.hpp"
#include "numeric/order_statistics.hpp"

namespace tickfit {
namespace {

/// At a tenth of a relaxation time each. Two parameters have four times the nodes.
std::size_t path_steps(std::size_t parameters) noexcept {
  return std::size_t{1} << (parameters == 1 ? 19U : 18U);
}

}  // namespace

drift_table_memory drift_table_memory::of(const drift_options& options) noexcept {
  constexpr std::size_t fourier_bytes_per_step = 84;  // the draw's circle, spectrum and twiddles
  constexpr std::size_t bookkeeping_per_node = 1024;
  const std::size_t dimension = options.drift->dimension();
  const std::size_t steps = path_steps(options.ranges.size());
  const std::size_t nodes = options.ranges.size() == 1 ? 64 : parameter_lattice::max_nodes;
  const std::size_t draws = options.hurst ? 1 : 2;
  const std::size_t shocks = draws * dimension * steps * sizeof(float);
  return {.estimator = nodes * (sizeof(law_profile) + sizeof(std::map<int, int>)),
          .table = shocks + nodes * (simulated_law::bytes(dimension) + bookkeeping_per_node),
          .making = steps * fourier_bytes_per_step};
}

drift_table::drift_table(const drift_options& options, const drift_noise& noise, double dt)
    : options_(&options), noise_(noise), dt_(dt), lattice_(options.ranges),
      store_(options.tables && !options.drift_name.empty() ? options.tables : make_drift_store()),
      shared_(store_->find({options.drift_name, options.ranges, options.distance, options.hurst.has_value(),
                            options.sigma.has_value(), noise, dt})) {
  const std::scoped_lock lock(shared_->making);
  if (!shared_->has_run) simulate();
}

/// If memory ran out in an earlier call, the laws that it left are the same as this one's.
void drift_table::simulate() {
  drift_function& drift = *options_->drift;
  shared_->shocks = store_->draw(noise_.hurst, drift.dimension(), path_steps(lattice_.parameters()));
  drift_samples path;
  for (std::size_t node = 0; node < lattice_.size(); ++node) {
    drift.set_parameters(lattice_.theta(lattice_.place_of(node)));
    if (const auto run = run_stationary(drift, noise_, dt_, shared_->shocks, path))
      shared_->laws.emplace(node, drift_node_law{*run, {path, scales_of(*run)}});
  }
  shared_->has_run = true;
}

bool drift_table::has_laws() const noexcept {
  return !shared_->laws.empty();
}

std::span<const robust_scale> drift_table::scales_of(const stationary_run& run) const noexcept {
  return std::span{run.scales}.first(shared_->shocks.size());
}

drift_table::view drift_table::view_on(const law_grid& grid) const {
  view made;
  for (const auto& [node, each] : shared_->laws) made.emplace(node, each.law.on(grid));
  return made;
}

drift_match drift_table::match(const law_grid& grid, const law_profile& law) {
  if (view_.empty() || grid != view_grid_) {
    view_ = view_on(grid);
    view_grid_ = grid;
  }
  return match(view_, law);
}

drift_match drift_table::match(const view& laws, const law_profile& law) const noexcept {
  const auto scan = [&](drift_distance kind) {
    parameter_lattice::surface distances;
    distances.fill(std::numeric_limits<double>::infinity());
    for (const auto& [node, each] : laws) distances[node] = law.squared_distance(each, kind);
    return distances;
  };
  drift_match found;
  found.distances = scan(options_->distance);
  found.best = lattice_.minimise(found.distances);
  found.least = lattice_.interpolate(found.distances, found.best);
  const auto hellinger =
      options_->distance == drift_distance::hellinger ? found.distances : scan(drift_distance::hellinger);
  found.misfit = lattice_.interpolate(hellinger, found.best);
  found.node_misfit = hellinger[found.best.node];
  return found;
}

std::optional<drift_samples> drift_table::rerun(std::size_t node, const drift_noise& noise,
                                                const drift_shocks& shocks) const {
  drift_samples path(shocks.size(), std::vector<double>(shocks[0].size()));
  options_->drift->set_parameters(lattice_.theta(lattice_.place_of(node)));
  if (!integrate(*options_->drift, noise, shared_->laws.at(node).run.pace, shocks, path)) return std::nullopt;
  return path;
}

const drift_trials& drift_table::trials(std::size_t node, std::size_t samples) {
  const std::scoped_lock lock(shared_->making);
  const std::pair key{node, samples};
  if (!shared_->trials.contains(key)) shared_->trials.emplace(key, run_trials(node, samples));
  return shared_->trials.at(key);
}

drift_trials drift_table::run_trials(std::size_t node, std::size_t samples) const {
  constexpr std::size_t windows = 256;
  constexpr double min_disjoint_windows = 32;
  constexpr double min_points = 8;
  const std::optional<drift_samples> path = rerun(node, noise_, shared_->shocks);
  if (!path) return {};
  const stationary_run& run = shared_->laws.at(node).run;
  const law_grid grid = law_grid::around(scales_of(run));
  const view laws = view_on(grid);

  // A window that is too long for the path is tried at a shorter length, from which the caller scales.
  const auto steps = static_cast<double>(shared_->shocks[0].size());
  const double longest = steps / min_disjoint_windows;
  const double steps_per_sample = dt_ / run.pace.step;
  const double stride = std::clamp(steps_per_sample, 1.0, longest / min_points / min_points);
  const double sample_length = std::min(steps_per_sample, stride);
  const double length = std::clamp(static_cast<double>(samples) * sample_length, min_points, longest);
  drift_trials result{length / sample_length, std::pow(length / steps, 2 * convergence_rate())};

  const drift_point truth = lattice_.place_of(node);
  std::array<double, windows> excesses{};
  for (std::size_t w = 0; w < windows; ++w) {
    const auto first = static_cast<std::size_t>((steps - length) * static_cast<double>(w) / windows);
    const drift_match found =
        match(laws, law_profile::of_stretch(grid, *path, first, static_cast<std::size_t>(length / stride), stride));
    for (std::size_t j = 0; j < truth.size(); ++j) result.rmse[j] += std::pow(found.best.place[j] - truth[j], 2);
    result.largest_misfit = std::max(result.largest_misfit, found.misfit);
    excesses[w] = found.distances[node] - found.least;
  }
  for (double& error : result.rmse) error = std::sqrt(error / windows);
  result.excess_95 = select_rank(excesses, windows * 95 / 100);
  return result;
}

const drift_node_traits& drift_table::traits(std::size_t node) {
  const std::scoped_lock lock(shared_->making);
  if (!shared_->traits.contains(node)) shared_->traits.emplace(node, find_traits(node));
  return shared_->traits.at(node);
}

drift_node_traits drift_table::find_traits(std::size_t node) {
  constexpr double nudge_in_nodes = 1e-3;
  constexpr double max_neighbour_distance = 0.3;
  constexpr double log_sigma_change = 0.03;
  const stationary_run& run = shared_->laws.at(node).run;
  const drift_point place = lattice_.place_of(node);
  drift_node_traits result{.information = {}, .relaxation_time = run.relaxation_time};
  drift_point nudges{};
  for (std::size_t j = 0; j < lattice_.parameters(); ++j) nudges[j] = nudge_in_nodes * lattice_.spacing(j, place[j]);
  if (const auto path = rerun(node, noise_, shared_->shocks)) {
    result.information =
        lan_information::along(*path, run.pace.step, *options_->drift, noise_, lattice_.theta(place), nudges);
  }

  const law_grid grid = law_grid::around(scales_of(run));
  const view laws = view_on(grid);
  for (const auto& [other, law] : laws) {
    const drift_point there = lattice_.place_of(other);
    if (std::abs(there[0] - place[0]) + std::abs(there[1] - place[1]) == 1)
      result.coarse |= law.squared_distance(laws.at(node), drift_distance::hellinger) > max_neighbour_distance;
  }

  const auto shift_under = [&](const drift_noise& changed, const drift_shocks& shocks, double change) {
    const std::optional<drift_samples> path = rerun(node, changed, shocks);
    if (!path) return drift_point{};
    const drift_point from = match(laws, laws.at(node)).best.place;
    const drift_point to = match(laws, simulated_law(*path, scales_of(run)).on(grid)).best.place;
    return drift_point{(to[0] - from[0]) / change, (to[1] - from[1]) / change};
  };
  if (!options_->sigma) {
    drift_noise louder = noise_;
    for (double& sigma : louder.sigma) sigma *= std::exp(log_sigma_change);
    result.shift_by_log_sigma = shift_under(louder, shared_->shocks, log_sigma_change);
  }
  if (!options_->hurst) {
    const double hurst_change = noise_.hurst < 0.9 ? 0.02 : -0.02;
    drift_noise shifted{noise_.hurst + hurst_change, noise_.sigma};
    // What is estimated beside H is the noise of one sample, so that stays as it is.
    for (double& sigma : shifted.sigma) sigma /= options_->sigma ? 1 : std::pow(dt_, hurst_change);
    if (shared_->shifted_shocks.empty())
      shared_->shifted_shocks = store_->draw(shifted.hurst, shared_->shocks.size(), shared_->shocks[0].size());
    result.shift_by_hurst = shift_under(shifted, shared_->shifted_shocks, hurst_change);
  }
  return result;
}

}  // namespace tickfit
