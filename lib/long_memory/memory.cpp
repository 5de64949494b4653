#include "tickfit/long_memory/memory.hpp"

#include "long_memory/lagged_copulas.hpp"
#include "long_memory/lagged_scores.hpp"
#include "long_memory/model_choice.hpp"
#include "long_memory/rank_scores.hpp"

namespace tickfit {
namespace {

/// Below this share of the scores' variance, undoing the ties amplifies mostly noise.
constexpr double least_kept_by_ties = 0.5;
constexpr double nearly_untied = 0.9;
constexpr std::size_t fewest_lags = 8;

/// More lags for a longer window, or its intervals cover too little; fewer where breaks leave few pairs.
std::size_t lags_for(const lag_array& pairs) noexcept {
  constexpr std::size_t values_per_lag = 64;
  std::size_t lags = std::clamp(static_cast<std::size_t>(pairs[0]) / values_per_lag, paper_lags, max_memory_lag);
  while (lags > 0 && pairs[lags] < pairs[0] / 4) --lags;
  return lags;
}

/// Wilson and Hilferty's approximation to the 99.9% point of chi-squared per degree of freedom.
double misfit_limit(double freedom) noexcept {
  constexpr double z_999 = 3.09;
  const double variance = 2 / (9 * freedom);
  return std::pow(1 - variance + z_999 * std::sqrt(variance), 3);
}

void report_fit(const measured_decay& measured, const decay_fit& fit, double least_error,
                memory_estimate& result) noexcept {
  const double freedom = static_cast<double>(measured.lags) - fit.parameter_count();
  const double misfit = measured.effective_n * std::log(fit.error / least_error) / freedom;
  result.misfit = quantity{misfit};
  result.flags.set(flag::misfit, misfit > misfit_limit(freedom));
  result.flags.set(flag::at_bound, fit.at_bound);
  result.flags.set(flag::noisy, fit.term == extra_term::noise);
  if (fit.term == extra_term::ar) result.ar = quantity{fit.extra};
  if (fit.term == extra_term::noise) result.signal = quantity{fit.extra};
}

}  // namespace

class memory_estimator::solver {
public:
  solver(std::size_t window, bool bars, const memory_options& options)
      : model_(options.model), bars_(bars), window_(window), scorer_(window), scores_(window) {
    if (options.paper) copulas_.emplace(window, *options.paper);
  }

  /// Also fills `curve`, unless it is null.
  memory_estimate solve(const sample_ring& ring, decay_curve* curve) noexcept {
    memory_estimate result;
    static_cast<outcome&>(result) = ring.assess();
    if (result.status != status::ok) return result;
    window_.load(ring);
    if (!copulas_) return scale_free(result, curve);

    memory_estimate published = result;
    if (lags_for(pair_counts(window_)) < paper_lags) return unresolved(result);
    const copula_decay measured = copulas_->measure(window_);
    const paper_fit fit = fit_paper_decay(measured, model_);
    published.decay = quantity{fit.value};
    published.flags.set(flag::at_bound, fit.at_bound || measured.saturated);
    if (curve != nullptr) {
      *curve = {paper_lags, 1, measured.theta, fit.covariances};
      for (double& theta : curve->measured) theta *= measured.slope;
    }
    const memory_estimate judged = scale_free(result, nullptr);
    published.verdict = judged.verdict;
    published.evidence = judged.evidence;
    return published;
  }

private:
  static memory_estimate unresolved(memory_estimate result) noexcept {
    result.status = status::unresolved;
    return result;
  }

  struct ranking {
    marginal_shape shape;
    std::size_t stride = 1;
  };

  /// Sums of neighbours have fewer ties, and the same d and H.
  ranking rank() noexcept {
    const bool may_sum = model_ == decay_model::arfima || model_ == decay_model::fgn;
    ranking made{scorer_.score(window_.values(), scores_)};
    while (may_sum && made.shape.ties.kept < least_kept_by_ties && pair_counts(window_)[1] >= 2 * min_samples) {
      window_.sum_neighbours();
      made = {scorer_.score(window_.values(), scores_), 2 * made.stride};
    }
    return made;
  }

  memory_estimate scale_free(memory_estimate result, decay_curve* curve) noexcept {
    const auto [shape, stride] = rank();
    const lag_array pairs = pair_counts(window_);
    measured_decay measured{.lags = lags_for(pairs), .n = pairs[0]};
    result.flags.set(flag::stale_samples, stride > 1 || shape.largest_tie > 0.5);
    if (shape.ties.kept < least_kept_by_ties || measured.lags < fewest_lags) return unresolved(result);
    result.stride = quantity{static_cast<double>(stride)};

    measured.correlations = hidden_correlations(measured.lags, shape.ties);
    constexpr std::size_t typical_lag = 4;
    measured.effective_n = (pairs[typical_lag] + typical_lag) * shape.ties.kept * shape.ties.kept /
                           clustering_factor(window_, scores_, measured.correlations);

    const bool wandering = wanders(measured, 1 - measured.correlations[1]);
    std::optional<double> least_error = autoregression_error(measured, measured.lags);
    if (!least_error && !wandering) {  // no hidden Gaussian series explains the ties, as under strong bounce
      measured.correlations = lag_correlations(window_, scores_, measured.lags);
      least_error = autoregression_error(measured, measured.lags);
      result.flags.set(flag::misfit);
    }
    if (wandering) result.verdict = verdict::nonstationary;
    // The AR coefficient alone means something at the edge of a random walk.
    if (wandering && (model_ != decay_model::ar1 || !least_error)) return result;
    if (!least_error) return unresolved(result);

    const model_choice choice = choose_model(measured, shape.magnitudes, bars_);
    if (!wandering) result.verdict = choice.verdict;
    result.evidence = quantity{choice.evidence};
    result.d_plain = quantity{choice.plain.value};
    const decay_fit fit = model_ == decay_model::arfima ? choice.chosen : fit_decay(measured, model_);
    result.decay = model_ == decay_model::arfima ? choice.d : with_interval(measured, fit);
    report_fit(measured, fit, *least_error, result);
    if (curve != nullptr) *curve = {measured.lags, stride, measured.correlations, fitted_correlations(measured, fit)};

    allow_for_shocks(measured, fit, shape.ties, result);
    return result;
  }

  /// The model fitted again, to whatever the scores now are.
  [[nodiscard]] quantity refit(measured_decay measured, const decay_fit& fit,
                               const tie_shrinkage& ties) const noexcept {
    measured.correlations = hidden_correlations(measured.lags, ties);
    return with_interval(measured, fit_decay(measured, fit.model, fit.term));
  }

  [[nodiscard]] lag_array hidden_correlations(std::size_t lags, const tie_shrinkage& ties) const noexcept {
    lag_array correlations = lag_correlations(window_, scores_, lags);
    ties.undo(std::span{correlations}.subspan(1, lags));
    return correlations;
  }

  /// Ranks measure a hidden Gaussian series. They overstate the memory of a linear process with other shocks,
  /// which the values get right, and bad prints make them understate it. Neither diagnosis is sure, so the
  /// interval takes in both answers. Overwrites the scores.
  void allow_for_shocks(const measured_decay& measured, const decay_fit& fit, const tie_shrinkage& ties,
                        memory_estimate& result) noexcept {
    constexpr double largest_rank_bias = 0.2;  // a wider gap is the work of a few huge values
    const quantity ranked = result.decay.value_or(quantity{});
    result.flags.set(flag::non_gaussian, irreversible(window_, scores_));
    if (fit.term == extra_term::noise) return;
    if (result.flags.has(flag::non_gaussian)) {
      standardise(window_.values(), scores_);
      const quantity linear = refit(measured, fit, {.kept = 1});
      if (linear.se && std::abs(linear.value - ranked.value) <= largest_rank_bias)
        result.decay = widened(linear, ranked);
    } else if (ties.kept > nearly_untied && blank_lone_extremes(window_, scores_, measured.correlations)) {
      result.flags.set(flag::noisy);
      result.decay = widened(ranked, refit(measured, fit, ties));
    }
  }

  decay_model model_;
  bool bars_;
  window_copy window_;
  rank_scorer scorer_;
  std::vector<float> scores_;
  std::optional<lagged_copulas> copulas_;
};

memory_estimator::memory_estimator(const window_options& window, const memory_options& options)
    : solver_(std::make_unique<solver>(checked(window).window, window.bars, options)) {}
memory_estimator::memory_estimator(memory_estimator&&) noexcept = default;
memory_estimator& memory_estimator::operator=(memory_estimator&&) noexcept = default;
memory_estimator::~memory_estimator() = default;

memory_estimate memory_estimator::solve(const sample_ring& ring) const noexcept {
  return solver_->solve(ring, nullptr);
}

std::optional<decay_curve> memory_estimator::curve(const sample_ring& ring) const noexcept {
  decay_curve made;
  return solver_->solve(ring, &made).decay ? std::optional{made} : std::nullopt;
}

}  // namespace tickfit
