#pragma once
#include "engine/hedge_estimator.hpp"
#include "tickfit/engine/estimate.hpp"
#include "tickfit/engine/settings.hpp"

#include <optional>

namespace tickfit {

class state_archive;

/// The worth of all legs, long and short. Weights on logarithms are themselves shares of value.
[[nodiscard]] double gross_value_of(std::span<const double> weights, std::span<const double> levels,
                                    bool logarithms) noexcept;

/// Makes a spread of its legs' levels. With estimated ratios the spread is the value of holding them:
/// each new ratio applies only to later moves, and an offset takes up the jump that it would cause. So
/// legs that cannot be forecast give a spread that cannot be.
class spread_combiner {
public:
  /// `spread` must outlive it.
  explicit spread_combiner(const composite_settings& spread);

  /// Empty until there are ratios.
  [[nodiscard]] std::optional<double> combine(std::span<const double> levels) noexcept;

  /// What `combine` would give, with no change to anything. There must be weights.
  [[nodiscard]] double value_of(std::span<const double> levels) const noexcept;
  /// Restates a leg's past levels, and returns how the spread's must change. The holding stays the same through a
  /// split, so the weights change with it, and the spread stays in the shares of its first leg.
  [[nodiscard]] linear_map adjust(std::size_t leg, const linear_map& change) noexcept;

  [[nodiscard]] bool has_weights() const noexcept { return weighted_; }
  /// As splits have left them; empty if they are estimated.
  [[nodiscard]] std::vector<double> given_weights() const { return estimator_ ? std::vector<double>{} : weights_; }
  void set_given_weights(std::span<const double> weights) noexcept;
  /// Has no legs unless ratios have been estimated, or a split has changed the weights.
  [[nodiscard]] hedge_ratios hedge() const noexcept;
  /// At the last `combine`.
  [[nodiscard]] const double& gross_value() const noexcept { return gross_value_; }

  void exchange_state(state_archive& archive);

private:
  void update_ratios() noexcept;
  [[nodiscard]] double weighted_sum(std::span<const double> levels) const noexcept;

  const composite_settings* spread_;
  std::optional<hedge_estimator> estimator_;
  std::vector<double> weights_;
  std::vector<double> ratios_;  // of each other leg to the first, negated
  bool weighted_;
  bool reweighted_ = false;
  double offset_ = 0;
  double previous_ = 0;
  double gross_value_ = 0;
};

}  // namespace tickfit
