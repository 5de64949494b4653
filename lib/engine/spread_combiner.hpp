#pragma once
#include "engine/hedge_estimator.hpp"
#include "tickfit/engine/estimate.hpp"
#include "tickfit/engine/settings.hpp"

#include <optional>

namespace tickfit {

/// Makes a spread of its legs' levels. With estimated ratios the spread is the value of holding them:
/// each new ratio applies only to later moves, and an offset takes up the jump that it would cause. So
/// legs that cannot be forecast give a spread that cannot be, and `ou`'s test keeps its level.
class spread_combiner {
public:
  /// `spread` must outlive it.
  explicit spread_combiner(const composite_settings& spread);

  /// Empty until there are ratios.
  [[nodiscard]] std::optional<double> combine(std::span<const double> levels) noexcept;

  [[nodiscard]] bool has_weights() const noexcept { return weighted_; }
  /// Has no legs unless ratios have been estimated.
  [[nodiscard]] hedge_ratios hedge() const noexcept;

private:
  [[nodiscard]] double weighted_sum(std::span<const double> levels) const noexcept;

  const composite_settings* spread_;
  std::optional<hedge_estimator> estimator_;
  std::vector<double> weights_;
  bool weighted_;
  double offset_ = 0;
  double previous_ = 0;
};

}  // namespace tickfit
