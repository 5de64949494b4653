#include "long_memory/lagged_copulas.hpp"

#include "long_memory/copulas.hpp"
#include "long_memory/decay_models.hpp"

#include <numeric>

namespace tickfit {
namespace {

/// Turns counts by level into mid-ranks less their mean, and returns the members' sum of squares.
double to_centred_ranks(std::span<double> counts) noexcept {
  double below = -std::reduce(counts.begin(), counts.end()) / 2;
  double squares = 0;
  for (double& slot : counts) {
    const double count = slot;
    slot = below + count / 2;
    squares += count * slot * slot;
    below += count;
  }
  return squares;
}

/// How many pairs of members have different levels.
double untied_pairs(std::span<const double> counts) noexcept {
  const double total = std::reduce(counts.begin(), counts.end());
  return (total * total - std::transform_reduce(counts.begin(), counts.end(), counts.begin(), 0.0)) / 2;
}

/// Counts by level, as a Fenwick tree.
class running_counts {
public:
  explicit running_counts(std::span<double> tree) noexcept : tree_(tree) { std::ranges::fill(tree_, 0); }

  void add(std::size_t level) noexcept {
    for (; level < tree_.size(); level |= level + 1) ++tree_[level];
  }
  [[nodiscard]] double below(std::size_t level) const noexcept {
    double count = 0;
    for (; level > 0; level &= level - 1) count += tree_[level - 1];
    return count;
  }

private:
  std::span<double> tree_;
};

lag_array paper_covariances(decay_model model, double value) noexcept {
  lag_array covariances = {};
  const std::span used = std::span{covariances}.first(paper_lags + 1);
  if (model == decay_model::arfima) {  // the power law that the covariances tend to
    const double factor = value * std::tgamma(1 - value) / std::tgamma(1 + value);
    for (std::size_t lag = 1; lag <= paper_lags; ++lag) used[lag] = factor * std::pow(lag, 2 * value - 1);
    return covariances;
  }
  model_correlations(model, value, used);
  const double variance =
      model == decay_model::ar1 ? 1 / (1 - value * value) : (model == decay_model::ma1 ? 1 + value * value : 1);
  for (double& each : used) each *= variance;
  return covariances;
}

}  // namespace

lagged_copulas::lagged_copulas(std::size_t window, paper_form form)
    : form_(form), order_(window), levels_(window), arguments_(window), earlier_(window), later_(window) {}

/// Returns the slope, by Hoeffding's integral over the unsmoothed distribution of the values.
double lagged_copulas::rank(std::span<const double> values) noexcept {
  const std::span order = std::span{order_}.first(values.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, {}, [&](std::uint32_t index) { return values[index]; });
  const auto n = static_cast<double>(values.size());
  double integral = 0;
  level_count_ = 0;
  for (std::size_t first = 0, end = 0; first < order.size(); first = end, ++level_count_) {
    const double value = values[order[first]];
    for (; end < order.size() && values[order[end]] == value; ++end)
      levels_[order[end]] = static_cast<std::uint32_t>(level_count_);
    const double mid_rank = static_cast<double>(first + end + 1) / 2;
    arguments_[level_count_] = copula_argument(form_.family, mid_rank / (n + 1));
    if (end < order.size())
      integral += (values[order[end]] - value) * slope_factor(form_.family, static_cast<double>(end) / n);
  }
  return integral * integral;
}

void lagged_copulas::count_members(const window_copy& window, std::size_t lag) noexcept {
  std::fill_n(earlier_.begin(), level_count_, 0);
  std::fill_n(later_.begin(), level_count_, 0);
  for (std::size_t i = 0; i < window.size(); ++i) {
    if (!window.pairs(i, lag)) continue;
    ++earlier_[levels_[i]];
    ++later_[levels_[i + lag]];
  }
}

double lagged_copulas::by_likelihood(const window_copy& window, std::size_t lag) const noexcept {
  const auto cost = [&](double theta) {
    double sum = 0;
    for (std::size_t i = 0; i < window.size(); ++i) {
      if (window.pairs(i, lag))
        sum -= log_density(form_.family, theta, arguments_[levels_[i]], arguments_[levels_[i + lag]]);
    }
    return sum;
  };
  constexpr int bits = 22;
  return argmin(cost, range_of(form_.family), bits);
}

double lagged_copulas::spearman(const window_copy& window, std::size_t lag) noexcept {
  count_members(window, lag);
  const double squares =
      to_centred_ranks({earlier_.data(), level_count_}) * to_centred_ranks({later_.data(), level_count_});
  double products = 0;
  for (std::size_t i = 0; i < window.size(); ++i) {
    if (window.pairs(i, lag)) products += earlier_[levels_[i]] * later_[levels_[i + lag]];
  }
  return squares > 0 ? products / std::sqrt(squares) : 0;
}

/// Tau-b. Pairs enter by ascending earlier member, and each is compared with those already in.
double lagged_copulas::kendall(const window_copy& window, std::size_t lag) noexcept {
  count_members(window, lag);
  const double untied = untied_pairs({earlier_.data(), level_count_}) * untied_pairs({later_.data(), level_count_});
  running_counts entered({later_.data(), level_count_});
  double concordance = 0;
  for (std::size_t first = 0, end = 0; first < window.size(); first = end) {
    const double all = entered.below(level_count_);
    for (; end < window.size() && levels_[order_[end]] == levels_[order_[first]]; ++end) {
      if (!window.pairs(order_[end], lag)) continue;
      const std::size_t level = levels_[order_[end] + lag];
      concordance += entered.below(level) - (all - entered.below(level + 1));
    }
    for (const std::uint32_t index : std::span{order_}.subspan(first, end - first)) {
      if (window.pairs(index, lag)) entered.add(levels_[index + lag]);
    }
  }
  return untied > 0 ? concordance / std::sqrt(untied) : 0;
}

copula_decay lagged_copulas::measure(const window_copy& window) noexcept {
  copula_decay decay{.slope = rank(window.values())};
  for (std::size_t lag = 1; lag <= paper_lags; ++lag) {
    if (form_.estimator == copula_estimator::likelihood) {
      decay.theta[lag] = by_likelihood(window, lag);
    } else if (form_.estimator == copula_estimator::spearman) {
      decay.theta[lag] = theta_from_spearman(form_.family, spearman(window, lag));
    } else {
      decay.theta[lag] = theta_from_kendall(form_.family, kendall(window, lag));
    }
    decay.saturated = decay.saturated || range_of(form_.family).at_edge(decay.theta[lag]);
  }
  return decay;
}

paper_fit fit_paper_decay(const copula_decay& measured, decay_model model) noexcept {
  const auto distance = [&](double value) {
    const lag_array covariances = paper_covariances(model, value);
    double sum = 0;  // less the measured squares, which are constant and could swamp the rest
    for (std::size_t lag = 1; lag <= paper_lags; ++lag)
      sum += covariances[lag] * (covariances[lag] - 2 * measured.slope * measured.theta[lag]);
    return sum;
  };
  const search_range range = model == decay_model::arfima ? search_range{-0.5, 0.5} : range_of(model);
  const double value = scanned_argmin(distance, range, all_bits);
  return {value, range.at_edge(value), paper_covariances(model, value)};
}

}  // namespace tickfit
