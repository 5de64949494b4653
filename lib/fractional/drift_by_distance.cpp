#include "fractional/drift_solver.hpp"
#include "fractional/drift_table.hpp"
#include "tickfit/core/state_archive.hpp"

#include <variant>

namespace tickfit {
namespace {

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

/// The parameters whose simulated stationary law is nearest to the window's (Tindel 2015; Panloup, Tindel and
/// Varvenne 2020). A solve takes about a second whenever H or sigma is new to it.
class distance_solver final : public drift_solver {
public:
  distance_solver(const window_options& window, const drift_options& options)
      : options_(&options), dt_(window.dt), levels_(grid_for(window)) {}

  // NOLINTBEGIN(bugprone-exception-escape): the variant always has a value

  void advance(const sample_ring& ring) noexcept override {
    std::visit([&](auto& levels) { levels.advance(ring); }, levels_);
  }

  void rebuild(const sample_ring& ring) noexcept override {
    std::visit([&](auto& levels) { levels.rebuild(ring); }, levels_);
  }

  // NOLINTEND(bugprone-exception-escape)

  /// The simulated laws are left out, so the first solve after loading makes them again.
  void exchange_state(state_archive& archive) override {
    std::visit([&archive](auto& grid) { archive(grid); }, levels_);
  }

  void solve(const sample_ring& ring, const drift_input_values& inputs, drift_estimate& result) override {
    constexpr double max_misfit = 1;  // the two laws then share half their mass at most
    const auto data = std::visit([&](const auto& levels) { return law_of(levels, ring); }, levels_);
    if (!data) {
      result.status = status::unresolved;
      return;
    }
    result.n = data->samples;
    if (!table_ || table_->noise() != inputs.noise) {
      table_.reset();
      table_ = std::make_unique<drift_table>(*options_, inputs.noise, dt_);
    }
    result.status = status::outside_domain;
    if (!table_->has_laws()) {
      result.flags.set(flag::not_stationary);
      return;
    }
    const drift_match match = table_->match(data->grid, data->law);
    result.misfit = quantity{match.misfit};
    if (match.node_misfit > max_misfit) return;
    result.status = status::ok;
    report(*table_, match, table_->trials(match.best.node, trial_length(ring)), inputs,
           static_cast<double>(result.n) * dt_, result);
  }

private:
  const drift_options* options_;
  double dt_;
  std::variant<drift_line_grid, drift_square_grid> levels_;
  std::unique_ptr<drift_table> table_;
};

}  // namespace

std::unique_ptr<drift_solver> make_distance_solver(const window_options& window, const drift_options& options) {
  return std::make_unique<distance_solver>(window, options);
}

}  // namespace tickfit
