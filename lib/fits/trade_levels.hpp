#pragma once
#include "tickfit/diffusion/ou.hpp"
#include "tickfit/fits/fit.hpp"

namespace tickfit {

/// The parameters that `ou` adds when it is given `ou.cost`.
class trade_levels {
public:
  /// Empty without a cost. Throws std::invalid_argument if the cost is none, or the samples are no prices.
  [[nodiscard]] static std::optional<trade_levels> of(const fit_context& context);
  [[nodiscard]] static std::span<const parameter_declaration> declared();

  /// Fills `parameters` in the declared order. `last` is the newest sample.
  void solve(const ou_estimate& fitted, double last, std::span<parameter> parameters) const noexcept;
  /// Places a newer sample between the levels that `solve` gave for this mean.
  static void refresh(double mean, double last, std::span<parameter> parameters) noexcept;

private:
  [[nodiscard]] double cost_at(double last) const noexcept;

  double cost_ = 0;
  bool in_basis_points_ = false;
  bool logarithms_ = false;
  const double* gross_value_ = nullptr;
};

}  // namespace tickfit
