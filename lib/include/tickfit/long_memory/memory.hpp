#pragma once
#include "tickfit/window/sample_ring.hpp"

#include <array>
#include <memory>

namespace tickfit {

class state_archive;

/// How dependence decays with the lag. Each has one parameter: d, H, and the AR or MA coefficient.
enum class decay_model : std::uint8_t { arfima, fgn, ar1, ma1 };
enum class copula_family : std::uint8_t { gaussian, frank, fgm, amh };
/// How a copula's parameter is got from the pairs: by pseudo-likelihood, or from a rank correlation.
enum class copula_estimator : std::uint8_t { likelihood, spearman, kendall };

/// The estimator as Pumi, Prass and Lopes (2023) give it. It takes the innovations' variance to be 1.
struct paper_form {
  copula_family family = copula_family::gaussian;
  copula_estimator estimator = copula_estimator::likelihood;
};

struct memory_options {
  decay_model model = decay_model::arfima;
  std::optional<paper_form> paper = std::nullopt;  ///< empty for the scale-free form
};

struct memory_estimate : outcome {
  parameter decay;     ///< the model's parameter; d allows for an AR term or noise where the data show one
  parameter d_plain;   ///< of ARFIMA(0, d, 0), whether or not that fits
  parameter ar;        ///< the AR coefficient beside d, if there is one
  parameter signal;    ///< the share of variance that is not white noise, if there is noise
  parameter evidence;  ///< the best short-memory model's BIC less the best long-memory model's
  parameter misfit;    ///< chi-squared per degree of freedom: near 1 if the model holds
  parameter stride;    ///< how many samples were summed into each value, to thin out ties
};

inline constexpr std::size_t max_memory_lag = 64;
/// Indexed by lag, from 0.
using lag_array = std::array<double, max_memory_lag + 1>;

/// Dependence at lags 0 to `lags`, in units of `stride` samples: a correlation, or in the paper's form
/// a covariance.
struct decay_curve {
  std::size_t lags = 0;
  std::size_t stride = 1;
  lag_array measured = {};
  lag_array fitted = {};
};

/// Estimates the decay of dependence from the copulas of lagged pairs, and says whether it is long memory.
/// A sample costs nothing; a solve ranks the window afresh in O(window), or O(window log window) in the
/// paper's form. See `windowed` for the calls, and docs/models.md for the method. Solves share scratch
/// space, so two may not run at once.
class memory_estimator {
public:
  /// Throws std::invalid_argument if the window is out of range.
  explicit memory_estimator(const window_options& window, const memory_options& options = {});
  memory_estimator(memory_estimator&&) noexcept;
  memory_estimator& operator=(memory_estimator&&) noexcept;
  ~memory_estimator();

  void advance(const sample_ring& /*ring*/) noexcept {}
  void rebuild(const sample_ring& /*ring*/) noexcept {}
  [[nodiscard]] memory_estimate solve(const sample_ring& ring) const noexcept;
  /// Empty where a solve gives no `decay`.
  [[nodiscard]] std::optional<decay_curve> curve(const sample_ring& ring) const noexcept;

  /// It keeps nothing from one solve to the next.
  void exchange_state(state_archive& /*archive*/) noexcept {}

private:
  class solver;
  std::unique_ptr<solver> solver_;
};

}  // namespace tickfit
