#pragma once
#include "fractional/drift_information.hpp"
#include "fractional/drift_lattice.hpp"
#include "fractional/drift_law.hpp"

#include <map>

namespace tickfit {

/// How a law compares with those of a table.
struct drift_match {
  parameter_lattice::surface distances{};
  parameter_lattice::minimum best;
  double least = 0;        ///< the distance at the minimum
  double misfit = 0;       ///< the squared Hellinger distance there, ...
  double node_misfit = 0;  ///< ... and at its node
};

/// How the estimator fares on windows cut from one node's own path. Errors and shifts are in nodes.
struct drift_trials {
  double samples = 0;      ///< of the data, that each window stands for
  double table_share = 0;  ///< the variance of the table's own error, over that of a window's
  drift_point rmse{};
  double largest_misfit = 0;
  double excess_95 = 0;  ///< the 95% point of the distance at the truth, less the least
};

/// What else is known of a node, whatever the window.
struct drift_node_traits {
  lan_information information;
  double relaxation_time = 0;
  bool coarse = false;           ///< a neighbour's law is too unlike its own to interpolate between them
  drift_point shift_by_hurst{};  ///< in nodes, for a unit of error; 0 if H is given
  drift_point shift_by_log_sigma{};
};

struct drift_simulations;

/// The stationary law at each node of a lattice, all from one fixed draw of noise, so that distances are smooth
/// in the parameters. Every answer is a function of the arguments and of the constructor's; the rest is cache.
/// One thread uses a table, but its simulations are shared through the options' store.
class drift_table {
public:
  /// The options must outlive it.
  drift_table(const drift_options& options, const drift_noise& noise, double dt);

  [[nodiscard]] const drift_noise& noise() const noexcept { return noise_; }
  [[nodiscard]] const parameter_lattice& lattice() const noexcept { return lattice_; }
  [[nodiscard]] bool has_laws() const noexcept;

  /// It must have laws.
  [[nodiscard]] drift_match match(const law_grid& grid, const law_profile& law);
  /// These two are for a node that has a law.
  [[nodiscard]] const drift_trials& trials(std::size_t node, std::size_t samples);
  [[nodiscard]] const drift_node_traits& traits(std::size_t node);

  /// Errors shrink as the window's length to this power, or faster.
  [[nodiscard]] double convergence_rate() const noexcept { return std::min(0.5, 1 - noise_.hurst); }

private:
  using view = std::map<std::size_t, law_profile>;

  void simulate();
  [[nodiscard]] std::span<const robust_scale> scales_of(const stationary_run& run) const noexcept;
  [[nodiscard]] view view_on(const law_grid& grid) const;
  [[nodiscard]] drift_match match(const view& laws, const law_profile& law) const noexcept;
  [[nodiscard]] std::optional<drift_samples> rerun(std::size_t node, const drift_noise& noise,
                                                   const drift_shocks& shocks) const;
  [[nodiscard]] drift_trials run_trials(std::size_t node, std::size_t samples) const;
  [[nodiscard]] drift_node_traits find_traits(std::size_t node);

  const drift_options* options_;
  drift_noise noise_;
  double dt_;
  parameter_lattice lattice_;
  std::shared_ptr<drift_store> store_;
  std::shared_ptr<drift_simulations> shared_;
  law_grid view_grid_;
  view view_;
};

}  // namespace tickfit
