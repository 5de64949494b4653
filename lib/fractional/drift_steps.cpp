#include "fractional/drift_steps.hpp"

#include "numeric/levinson.hpp"
#include "tickfit/fractional/variations.hpp"
#include "tickfit/numeric/fractional_noise.hpp"

#include <Eigen/Core>

namespace tickfit {
namespace {

/// For each step, how many lead up to its end with no break, bad print or jump in any coordinate.
std::vector<std::uint8_t> clean_step_runs(const sample_ring& ring, std::size_t dimension) {
  std::vector<std::uint8_t> runs(ring.size() - 1, UINT8_MAX);
  for (std::size_t c = 0; c < dimension; ++c) {
    print_mask mask(ring.window(), c);
    mask.restart(ring);
    mask.advance(ring);
    for (std::size_t i = 0; i < runs.size(); ++i) runs[i] = std::min(runs[i], *mask.clean_runs(ring.first() + i + 1));
  }
  return runs;
}

}  // namespace

double sum_of_products(const step_row& first, const step_row& second) noexcept {
  constexpr std::size_t longest_sum = 1024;  // in single precision
  const std::size_t size = std::min(first.size(), second.size());
  double sum = 0;
  for (std::size_t i = 0; i < size; i += longest_sum) {
    const auto count = static_cast<Eigen::Index>(std::min(longest_sum, size - i));
    sum += double{Eigen::VectorXf::Map(&first[i], count).dot(Eigen::VectorXf::Map(&second[i], count))};
  }
  return sum;
}

step_filter::step_filter(double hurst, double quote_share, std::size_t order) : taps(order + 1) {
  constexpr double negligible = 1e-12;  // smaller taps would make subnormal products, which are slow
  std::vector<double> correlations(taps.size());
  for (std::size_t lag = 0; lag <= order; ++lag)
    correlations[lag] = (1 - quote_share) * fractional_noise_correlation(hurst, lag);
  correlations[0] += quote_share;
  correlations[1] -= quote_share / 2;
  std::vector<double> exact(taps.size());
  variance = levinson(correlations, exact).value_or(1);
  std::ranges::transform(exact, taps.begin(),
                         [](double tap) { return std::abs(tap) < negligible ? 0 : static_cast<float>(tap); });
}

double trapezoid_gain(double rate) noexcept {
  return rate == 0 ? 1 : std::tanh(rate / 2) / (rate / 2);
}

drift_steps::drift_steps(const sample_ring& ring, const window_options& window, const drift_noise& noise)
    : levels_(window.dimension, std::vector<double>(ring.size())), weights_(ring.size() - 1) {
  constexpr int least_clean_run = 2;    // a shorter one ends in a marked bend, or in one that a break hides
  constexpr int least_counted_run = 6;  // until then the filter leans on what is missing
  const std::vector<std::uint8_t> runs = clean_step_runs(ring, dimension());
  for (std::size_t i = 0; i < size(); ++i) {
    if (runs[i] < least_clean_run) missing_.push_back(i);
    if (runs[i] >= least_counted_run) weights_[i] = 1;
  }
  counted_ = static_cast<std::size_t>(std::ranges::count(weights_, 1.0F));
  for (std::size_t c = 0; c < dimension(); ++c) {
    std::vector<double>& levels = levels_[c];
    for (std::size_t i = 0; i < levels.size(); ++i) levels[i] = *ring.values(ring.first() + i, c);
    const double step_sigma = noise.sigma[c] * std::pow(window.dt, noise.hurst);
    drift_scale_[c] = window.dt / step_sigma;
    moves_[c].resize(size());
    for (std::size_t i = 0; i < size(); ++i) {
      if (runs[i] < least_clean_run) continue;
      moves_[c][i] = static_cast<float>((levels[i + 1] - levels[i]) / step_sigma);
      lowest_[c] = std::min(lowest_[c], levels[i]);
      highest_[c] = std::max(highest_[c], levels[i]);
    }
  }
  find_cells();
}

drift_point drift_steps::state(std::size_t sample) const noexcept {
  return {levels_[0][sample], dimension() == 2 ? levels_[1][sample] : 0};
}

double drift_steps::height(std::size_t coordinate, std::size_t step) const noexcept {
  constexpr double below_one = 0.999999;
  const double range = highest_[coordinate] - lowest_[coordinate];
  return range > 0 ? std::clamp((levels_[coordinate][step] - lowest_[coordinate]) / range, 0.0, below_one) : 0;
}

void drift_steps::find_cells() {
  const std::size_t side = dimension() == 1 ? 128 : 24;
  const auto index = [&](std::size_t coordinate, std::size_t step) {
    return static_cast<std::size_t>(height(coordinate, step) * static_cast<double>(side));
  };
  std::vector<std::uint16_t> numbers(side * side, UINT16_MAX);  // of the cells that are in use
  cell_of_step_.resize(size());
  auto next_missing = missing_.begin();
  for (std::size_t i = 0; i < size(); ++i) {
    if (next_missing != missing_.end() && *next_missing == i) {
      ++next_missing;
      continue;
    }
    std::uint16_t& cell = numbers[index(0, i) + (dimension() == 2 ? side * index(1, i) : 0)];
    if (cell == UINT16_MAX) {
      cell = static_cast<std::uint16_t>(cell_counts_.size());
      cell_counts_.push_back(0);
      cell_means_.emplace_back();
    }
    cell_of_step_[i] = cell;
    ++cell_counts_[cell];
    for (std::size_t c = 0; c < dimension(); ++c)
      cell_means_[cell][c] += (levels_[c][i] - cell_means_[cell][c]) / cell_counts_[cell];
  }
}

drift_pull drift_steps::pull(drift_function& drift) const {
  drift_pull found;
  for (std::size_t c = 0; c < dimension(); ++c) found.rows[c].resize(size() + 1);
  for (std::size_t i = 0; i <= size(); ++i) {
    const drift_point value = drift.at(state(i));
    for (std::size_t c = 0; c < dimension(); ++c) found.rows[c][i] = static_cast<float>(value[c] * drift_scale_[c]);
  }
  step_row falls(size());
  for (std::size_t c = 0; c < dimension(); ++c) {
    step_row& row = found.rows[c];
    for (std::size_t i = 0; i < size(); ++i) falls[i] = row[i] - row[i + 1];
    for (const std::size_t i : missing_) falls[i] = 0;
    found.rate[c] = sum_of_products(falls, moves_[c]) / sum_of_products(moves_[c], moves_[c]);
    const auto gain = static_cast<float>(trapezoid_gain(found.rate[c]));
    for (float& value : row) value *= gain;
  }
  return found;
}

std::array<step_row, 2> drift_steps::rough_residuals(drift_function& drift) const {
  std::vector<std::array<float, 2>> pulls(cell_means_.size());
  for (std::size_t cell = 0; cell < pulls.size(); ++cell) {
    const drift_point value = drift.at(cell_means_[cell]);
    pulls[cell] = {static_cast<float>(value[0] * drift_scale_[0]), static_cast<float>(value[1] * drift_scale_[1])};
  }
  std::array<step_row, 2> residuals = moves_;
  for (std::size_t c = 0; c < dimension(); ++c) {
    for (std::size_t i = 0; i < size(); ++i) residuals[c][i] -= pulls[cell_of_step_[i]][c];
  }
  return residuals;
}

double drift_steps::blur(drift_function& drift, const drift_point& reach) const noexcept {
  double changes = 0;
  double sizes = 0;
  for (std::size_t cell = 0; cell < cell_means_.size(); ++cell) {
    const auto [x1, x2] = cell_means_[cell];
    const drift_point at = drift.at({x1, x2});
    const drift_point below = drift.at({x1 - reach[0], x2 - reach[1]});
    const drift_point above = drift.at({x1 + reach[0], x2 + reach[1]});
    for (std::size_t c = 0; c < dimension(); ++c) {
      const double change = (below[c] + above[c]) / 2 - at[c];
      if (!usable(change)) continue;
      changes += cell_counts_[cell] * std::pow(change * drift_scale_[c], 2);
      sizes += cell_counts_[cell] * std::pow(at[c] * drift_scale_[c], 2);
    }
  }
  return std::sqrt(changes / sizes);
}

step_row drift_steps::whiten(const step_filter& filter, const step_row& row) const {
  constexpr std::size_t width = 32;
  using lanes = Eigen::Array<float, width, 1>;
  const std::size_t order = filter.taps.size() - 1;
  step_row padded(order + size() + width);
  std::copy_n(row.begin(), size(), &padded[order]);
  const auto past_taps = Eigen::VectorXf::Map(&filter.taps[1], static_cast<Eigen::Index>(order)).reverse();
  for (const std::size_t i : missing_)
    padded[order + i] = -past_taps.dot(Eigen::VectorXf::Map(&padded[i], past_taps.size()));

  step_row outputs(size() + width);
  for (std::size_t i = 0; i < size(); i += width) {
    lanes sums = lanes::Zero();
    for (std::size_t back = 0; back <= order; ++back) sums += filter.taps[back] * lanes::Map(&padded[order + i - back]);
    lanes::Map(&outputs[i]) = sums;
  }
  outputs.resize(size());
  for (std::size_t i = 0; i < size(); ++i) outputs[i] *= weights_[i];
  return outputs;
}

}  // namespace tickfit
