#pragma once
#include "tickfit/density/robust_grid.hpp"
#include "tickfit/fractional/drift_function.hpp"
#include "tickfit/fractional/drift_inputs.hpp"

#include <memory>
#include <variant>

namespace tickfit {

enum class drift_distance : std::uint8_t {
  hellinger,
  total_variation,
  quadratic,  ///< between the means of |X|²; for one parameter
};

struct parameter_range {
  double low = 0;
  double high = 1;
};

struct drift_options {
  std::shared_ptr<drift_function> drift;  ///< estimators that share one must share a thread
  std::vector<parameter_range> ranges;    ///< of its one or two parameters
  drift_distance distance = drift_distance::hellinger;
  std::optional<double> hurst = std::nullopt;  ///< estimated if empty
  std::optional<double> sigma = std::nullopt;  ///< of every coordinate; estimated for each if empty
};

/// Whether paths stay in one place anywhere on a coarse lattice of the parameters. It takes milliseconds.
[[nodiscard]] bool has_stationary_law(const drift_options& options, double dt);

struct drift_estimate : outcome {
  std::array<parameter, 2> theta;
  std::array<parameter, 2> cramer_rao;   ///< the least standard error that any estimator can have
  std::array<parameter, 2> information;  ///< the diagonal of the LAN information, per unit of time
  parameter hurst;                       ///< as used, like `sigma`
  std::array<parameter, 2> sigma;
  parameter misfit;  ///< the squared Hellinger distance left
};

using drift_line_grid = robust_grid<1, 128>;
using drift_square_grid = robust_grid<2, 32>;

class drift_table;
class state_archive;

/// The parameters whose simulated stationary law is nearest to the window's (Tindel 2015; Panloup, Tindel and
/// Varvenne 2020). O(1) a sample; see `windowed` for its use. Unlike other estimators it allocates in `solve`,
/// which takes about a second whenever H or sigma is new to it. What it keeps is a function of its inputs
/// alone, so no solve affects another's result.
class drift_estimator {
public:
  /// Throws std::invalid_argument if an option is out of range.
  drift_estimator(const window_options& window, drift_options options);
  drift_estimator(const drift_estimator&) = delete;
  drift_estimator& operator=(const drift_estimator&) = delete;
  ~drift_estimator();

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;
  [[nodiscard]] drift_estimate solve(const sample_ring& ring) const noexcept;

  /// The simulated laws are left out, so the first solve after loading makes them again.
  void exchange_state(state_archive& archive);

private:
  window_options window_;
  drift_options options_;
  std::variant<drift_line_grid, drift_square_grid> levels_;
  drift_inputs inputs_;
  mutable std::unique_ptr<drift_table> table_;
};

}  // namespace tickfit
