#pragma once
#include "tickfit/core/outcome.hpp"
#include "tickfit/density/robust_grid.hpp"
#include "tickfit/diffusion/gated_moments.hpp"
#include "tickfit/diffusion/invariant_model.hpp"

#include <bitset>
#include <memory>
#include <variant>

namespace tickfit {

class state_archive;

struct invariant_options {
  std::shared_ptr<const invariant_model> model;
  /// Smooth the model as the data are smoothed, which removes the kernel's bias. Off is the paper's
  /// form, with a bandwidth of sd n^(-1/6).
  bool smooth_model = true;
};

struct invariant_estimate : outcome {
  std::array<parameter, invariant_model::max_reported> values;  ///< in the order of the model's `reported`
  parameter misfit;                                             ///< the squared Hellinger distance left
};

/// The estimator of N'drin and Hili (2015): the model whose invariant density is nearest, in Hellinger
/// distance, to the window's kernel density in one or two dimensions. Standard errors allow for serial
/// dependence. See `windowed` for the calls.
class invariant_estimator {
public:
  /// Throws std::invalid_argument if there is no model, or the dimension is not 1 or 2.
  invariant_estimator(const window_options& window, invariant_options options);

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;
  [[nodiscard]] invariant_estimate solve(const sample_ring& ring) const noexcept;

  void exchange_state(state_archive& archive);

private:
  // The default's wide kernel needs only a coarse grid.
  using any_grid = std::variant<robust_grid<1, 128>, robust_grid<2, 32>, robust_grid<2, 64>>;

  [[nodiscard]] static any_grid grid_for(const window_options& window, const invariant_options& options);

  invariant_options options_;
  std::size_t reported_count_ = 0;
  std::bitset<invariant_model::max_reported> positive_;
  any_grid grid_;
  gated_moments<2> moments_;  // for the serial dependence
};

}  // namespace tickfit
