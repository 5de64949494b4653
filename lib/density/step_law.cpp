#include "density/step_law.hpp"

#include "density/smoother.hpp"

#include <cmath>
#include <numeric>

namespace tickfit {
namespace {

constexpr int last_node = transition_table::nodes - 1;

auto node_numbers() noexcept {
  static constexpr auto numbers = [] {
    std::array<float, transition_table::nodes> values{};
    std::iota(values.begin(), values.end(), 0.0F);
    return values;
  }();
  return node_array::Map(numbers.data());
}

std::span<const float> as_span(const node_array& values) noexcept {
  return {values.data(), transition_table::nodes};
}

}  // namespace

node_array level_weights(double centre, double bandwidth) noexcept {
  constexpr float least_exponent = -30;  // stays clear of slow denormal numbers
  const node_array distance =
      (node_numbers() - static_cast<float>(centre)) * static_cast<float>(1 / kernel_width(bandwidth));
  return (-0.5F * distance.square()).max(least_exponent).exp();
}

double step_law::quantile(const node_distribution& distribution, double probability) const noexcept {
  const double move = 1 - no_move;
  const double fall = move * distribution.mass_below(steps.node(0));
  if (probability >= fall && probability <= fall + no_move) return 0;
  return steps.value(distribution.quantile((probability < fall ? probability : probability - no_move) / move));
}

double step_law::mid_probability(double scaled_step) const noexcept {
  const double lower_moves = (1 - no_move) * node_distribution(masses).mass_below(steps.node(scaled_step));
  if (scaled_step == 0) return lower_moves + no_move / 2;
  return std::min(1.0, lower_moves + (scaled_step > 0 ? no_move : 0));
}

transition_counts::transition_counts(const transition_table& table) noexcept : grid_(&table.grid()) {
  const auto is_empty = [&table](int row) {
    return table.sums()[static_cast<std::size_t>(row)][transition_table::zeroth] == 0;
  };
  double off_grid = 0;
  for (const int row : {0, last_node}) {
    if (is_empty(row)) continue;
    read_row(table, row);
    off_grid += double{cells_.col(row).sum() + row_zeros_[row]};
    row_zeros_[row] = 0;
  }
  while (first_row_ < end_row_ && is_empty(first_row_)) ++first_row_;
  while (first_row_ < end_row_ && is_empty(end_row_ - 1)) --end_row_;
  node_array step_margin = node_array::Zero();
  for (int row = first_row_; row < end_row_; ++row) {
    read_row(table, row);
    sum_row(row);
    step_margin += cells_.col(row);
  }
  const node_moments steps = node_moments::of(as_span(step_margin));
  moves_ = steps.total;
  if (moves_ <= 0) return;

  const node_array level_margin = row_moves_ + row_zeros_;
  const node_moments levels = node_moments::of(as_span(level_margin));
  overflow_share_ = (off_grid + double{step_margin[0] + step_margin[last_node]}) / (off_grid + levels.total);

  const node_moments moved_from = node_moments::of(as_span(row_moves_));
  const double covariance =
      double{((node_numbers() - static_cast<float>(moved_from.mean)) * row_step_sums_).sum()} / moves_;
  slope_ = covariance / std::max(moved_from.variance, binning_variance);

  constexpr double level_factor = 2;
  constexpr double rate = -1.0 / 6;
  level_bandwidth_ =
      std::max(level_factor * bandwidth_scale(as_span(level_margin), levels) * std::pow(levels.total, rate),
               min_bandwidth_in_price_steps * table.price_step() / grid_->axis(0).spacing);
  step_bandwidth_ = bandwidth_scale(as_span(step_margin), steps) * std::pow(moves_, rate);
}

void transition_counts::read_row(const transition_table& table, int row) noexcept {
  const auto place = static_cast<std::size_t>(row);
  const auto positions = static_cast<float>(grid_->node_positions());
  const auto weights = Eigen::Array<std::uint32_t, nodes, 1>::Map(&grid_->cells()[place * nodes]);
  cells_.col(row) = weights.cast<std::int32_t>().cast<float>() * (1 / (positions * positions));
  row_zeros_[row] =
      static_cast<float>(table.sums()[place][transition_table::zeroth] - table.moves_from(place)) / positions;
}

void transition_counts::sum_row(int row) noexcept {
  row_moves_[row] = cells_.col(row).sum();
  row_step_sums_[row] = (cells_.col(row) * node_numbers()).sum();
}

void transition_counts::remove(double level, double scaled_step) noexcept {
  const auto shares = [this](std::size_t dimension, double value) {
    std::int32_t place = 0;
    grid_->locate(dimension, &value, 1, &place);
    const auto [node, fraction] = grid_->split(place);
    const float upper = static_cast<float>(fraction) / static_cast<float>(grid_->node_positions());
    return std::array{std::pair{node, 1 - upper}, std::pair{node + 1, upper}};
  };
  for (const auto& [row, row_share] : shares(0, level)) {
    if (row < first_row_ || row >= end_row_) continue;
    if (scaled_step == 0) {
      row_zeros_[row] -= row_share;
      continue;
    }
    for (const auto& [column, share] : shares(1, scaled_step)) cells_(column, row) -= row_share * share;
    sum_row(row);
  }
}

step_law transition_counts::law_at(double level, double widening) const noexcept {
  // Sparse levels fall back on the steps of all levels, with the weight of this many pairs.
  constexpr double pooled_pairs = 20;
  const double centre = std::clamp<double>(grid_->axis(0).node(level), 0, last_node);
  const node_array weights = level_weights(centre, level_bandwidth_) + static_cast<float>(pooled_pairs / moves_);

  constexpr std::size_t margin = (step_law::nodes - nodes) / 2;
  std::array<float, step_law::nodes + 2 * margin> padded{};
  node_array mixed = node_array::Zero();
  for (int row = first_row_; row < end_row_; ++row) mixed += weights[row] * cells_.col(row);
  const node_moments steps = node_moments::of(as_span(mixed));
  node_array::Map(&padded[2 * margin]) = mixed * static_cast<float>(1 / steps.total);

  const node_array weighted_moves = weights * row_moves_;
  const node_moments levels = node_moments::of(as_span(weighted_moves));
  const double covariance =
      double{((node_numbers() - static_cast<float>(levels.mean)) * weights * row_step_sums_).sum()} / steps.total;

  // Move the mixture to the regression's mean at this level (Hyndman, Bashtannyk and Grunwald 1996),
  // and shrink it so that neither binning nor smoothing adds variance.
  constexpr double least_target_variance = 1.0 / 36;
  constexpr double least_variance = 1.0 / 5;
  const double target_mean = steps.mean + slope_ * (centre - levels.mean);
  const double target_variance =
      std::max(steps.variance - binning_variance - 2 * slope_ * covariance + slope_ * slope_ * levels.variance,
               least_target_variance);
  const double width = std::min(kernel_width(step_bandwidth_), margin / smoother::radius_in_widths);
  const double smoothed_variance =
      std::max(steps.variance, least_variance) + width * width + node_distribution::cell_variance;
  const double shrink = std::sqrt(widening * target_variance / smoothed_variance);

  step_law law;
  smoother::gaussian(width).apply(&padded[margin], 1, step_law::nodes, law.masses.data());
  const axis& step_axis = grid_->axis(1);
  law.steps = {step_axis.value(target_mean - shrink * (steps.mean + margin)), shrink * step_axis.spacing};
  const double zeros = (weights * row_zeros_).sum();
  const double pairs = zeros + steps.total;
  law.no_move = zeros / pairs;
  law.effective_pairs = pairs * pairs / double{(weights.square() * (row_moves_ + row_zeros_)).sum()};
  return law;
}

}  // namespace tickfit
