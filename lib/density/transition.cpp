#include "tickfit/density/transition.hpp"

#include "density/smoother.hpp"
#include "density/step_law.hpp"
#include "tickfit/core/state_archive.hpp"

#include <cmath>

namespace tickfit {
namespace {

/// Fewer pairs than this give no law of moves, and no point of a curve.
constexpr double min_law_pairs = 10;

/// The drift and diffusion under `weights` on the level nodes, if enough pairs lie there.
std::optional<coefficient_curves::point> coefficients_under(const node_array& weights, const transition_table& table,
                                                            double dt, double widening) noexcept {
  double total = 0;
  double squared_weights = 0;
  double level = 0;
  double first = 0;
  double second = 0;
  double fourth = 0;
  for (std::size_t row = 1; row + 1 < transition_table::nodes; ++row) {
    const double weight = weights[static_cast<Eigen::Index>(row)];
    const transition_table::step_sums& sums = table.sums()[row];
    const double mass = weight * static_cast<double>(sums[transition_table::zeroth]);
    total += mass;
    squared_weights += weight * mass;
    level += mass * static_cast<double>(row);
    first += weight * static_cast<double>(sums[transition_table::first_power]);
    second += weight * static_cast<double>(sums[transition_table::second_power]);
    fourth += weight * static_cast<double>(sums[transition_table::fourth_power]);
  }
  const double per_pair = table.grid().node_positions();
  if (total < min_law_pairs * per_pair || second <= 0) return std::nullopt;
  const double pairs = total * total / squared_weights / per_pair;
  const double mean = first / total;
  const double mean_square = second / total;
  const double kurtosis = fourth / total * std::pow(transition_table::coarse_quantum, 4) / (mean_square * mean_square);
  const double drift_se = std::sqrt(widening * std::max(0.0, mean_square - mean * mean) / pairs);
  return coefficient_curves::point{table.grid().axis(0).value(level / total),
                                   quantity::symmetric(mean * table.quantum() / dt, drift_se * table.quantum() / dt),
                                   quantity::positive(std::sqrt(widening * mean_square / dt) * table.quantum(),
                                                      std::sqrt(std::max(0.0, kurtosis - 1) / pairs) / 2)};
}

}  // namespace

outcome transition_estimator::assess(const sample_ring& ring) const noexcept {
  outcome result = ring.assess();
  if (result.status != status::ok) return result;
  const double off_grid = static_cast<double>(table_.moves_from(0) + table_.moves_from(transition_table::nodes - 1)) /
                          table_.grid().node_positions();
  if (table_.price_step() == 0 || table_.moves() - off_grid < min_law_pairs) {
    result.status = status::unresolved;
  }
  result.n = table_.samples(ring);
  return result;
}

transition_estimate transition_estimator::solve(const sample_ring& ring) const noexcept {
  transition_estimate result;
  static_cast<outcome&>(result) = assess(ring);
  if (result.status != status::ok) return result;

  transition_counts counts(table_);
  const double level = ring.newest();
  const step_scales::outlook coming = table_.next();
  if (const scaled_law* const night = coming.of_night) {
    set_quantiles(result, night->count(), [&](double probability) -> std::optional<double> {
      if (!(probability > 0 && probability < 1)) return std::nullopt;
      return level + coming.scale * night->quantile(probability);
    });
  } else {
    const step_law law = counts.law_at(level, widening_);
    const node_distribution distribution(law.masses);
    set_quantiles(result, law.effective_pairs,
                  [&](double probability) { return level + coming.scale * law.quantile(distribution, probability); });
    const auto no_move = proportion::observed(law.no_move, law.effective_pairs);
    result.no_move = between(no_move.value, no_move.low, no_move.high);
  }

  const double node = table_.grid().axis(0).node(level);
  result.flags.set(flag::off_grid, node < 0 || node > transition_table::nodes - 1);
  result.flags.set(flag::overflow, counts.overflow_share() > flagged_overflow);

  const std::uint64_t newest = ring.head() - 1;
  if (*ring.runs(newest) < table_.level_lag()) return result;
  const double previous = *ring.values(newest - table_.level_lag());
  const double scaled_step = (level - *ring.values(newest - 1)) / table_.scale(newest);
  counts.remove(previous, scaled_step);
  const step_law earlier = counts.law_at(previous);
  const auto surprise = proportion::observed(earlier.mid_probability(scaled_step), earlier.effective_pairs);
  result.surprise = between(surprise.value, surprise.low, surprise.high);
  return result;
}

std::optional<forecast_curve> transition_estimator::forecast(const sample_ring& ring, double level) const noexcept {
  if (assess(ring).status != status::ok || !usable(level)) return std::nullopt;
  const step_law law = transition_counts(table_).law_at(level, widening_);
  const double scale = table_.next().scale;
  forecast_curve curve{level, law.no_move, {level + scale * law.steps.first, scale * law.steps.spacing}};
  curve.effective_pairs = law.effective_pairs;
  std::ranges::transform(law.masses, curve.density.begin(),
                         [&](float mass) { return (1 - law.no_move) * double{mass} / curve.axis.spacing; });
  return curve;
}

std::optional<coefficient_curves> transition_estimator::coefficients(const sample_ring& ring) const noexcept {
  if (assess(ring).status != status::ok) return std::nullopt;
  std::array<float, transition_table::nodes> pairs{};
  for (std::size_t row = 1; row + 1 < transition_table::nodes; ++row) {
    pairs[row] = static_cast<float>(table_.sums()[row][transition_table::zeroth]) /
                 static_cast<float>(table_.grid().node_positions());
  }
  const node_moments levels = node_moments::of(pairs);
  const double bandwidth = bandwidth_scale(pairs, levels) * std::pow(levels.total, -1.0 / 6);
  coefficient_curves curves;
  for (std::size_t row = 1; row + 1 < transition_table::nodes; ++row) {
    if (pairs[row] == 0) continue;
    if (const auto point =
            coefficients_under(level_weights(static_cast<double>(row), bandwidth), table_, dt_, widening_)) {
      curves.points[curves.size++] = *point;
    }
  }
  return curves;
}

std::optional<joint_density> transition_estimator::joint(const sample_ring& ring, double level_bandwidth,
                                                         double step_bandwidth) const noexcept {
  std::optional<joint_density> result;
  if (assess(ring).status != status::ok || !(level_bandwidth >= 0 && step_bandwidth >= 0)) return result;
  const transition_table::grid_type& grid = table_.grid();
  joint_density& joint = result.emplace();
  joint.level = grid.axis(0);
  joint.scaled_step = grid.axis(1);
  smooth_square(grid, table_.moves(), level_bandwidth / joint.level.spacing, step_bandwidth / joint.scaled_step.spacing,
                joint.masses);
  return result;
}

void transition_estimator::exchange_state(state_archive& archive) {
  archive(table_);
}

}  // namespace tickfit
