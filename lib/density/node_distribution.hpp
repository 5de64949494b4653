#pragma once
#include "tickfit/core/outcome.hpp"

#include <array>
#include <span>

namespace tickfit {

/// The probabilities of the quantiles that densities publish.
inline constexpr std::array<double, 5> published_probabilities{0.01, 0.05, 0.5, 0.95, 0.99};

/// A share of overflow above this is flagged.
inline constexpr double flagged_overflow = 0.03;

/// Rule-of-thumb bandwidths are at least this many price steps, which smooths a lattice's comb away.
inline constexpr double min_bandwidth_in_price_steps = 0.6;

/// Masses on the nodes 0, 1, ..., each spread evenly over the unit cell around its node.
class node_distribution {
public:
  static constexpr std::size_t max_nodes = 640;
  /// The variance that this spreading adds, in nodes squared.
  static constexpr double cell_variance = 1.0 / 12;

  /// The masses must outlive this object.
  explicit node_distribution(std::span<const float> masses) noexcept;

  [[nodiscard]] double total() const noexcept { return below_group_[groups_]; }
  /// The mass at or below a place.
  [[nodiscard]] double mass_below(double node) const noexcept;
  /// The least place with `mass` at or below it.
  [[nodiscard]] double quantile(double mass) const noexcept;

private:
  static constexpr std::size_t group_size = 16;  // cumulating by groups shortens the chain of additions

  std::span<const float> masses_;
  std::size_t groups_;
  std::array<double, max_nodes / group_size + 1> below_group_{};
};

/// Location and scale of masses on nodes, in nodes.
struct node_moments {
  double total = 0;
  double mean = 0;
  double variance = 0;

  [[nodiscard]] static node_moments of(std::span<const float> masses) noexcept;
};

/// min(sd, IQR / 1.349), in nodes: the scale in the bandwidth rules.
[[nodiscard]] double bandwidth_scale(std::span<const float> masses, const node_moments& moments) noexcept;

/// A share seen in `count` independent trials, with Wilson's interval, which stays inside [0, 1].
struct proportion {
  double value;
  double low;
  double high;

  [[nodiscard]] static proportion observed(double value, double count) noexcept;
};

/// A value with the interval [low, high], and the standard error that a normal one as wide would have.
[[nodiscard]] quantity between(double value, std::optional<double> low, std::optional<double> high) noexcept;

/// Sets an estimate's `q01` to `q99` from a quantile function, with the intervals of `count` independent
/// draws. Where the function gives nothing, that quantile, or that end, is left out.
template <class Estimate, class Quantile>
void set_quantiles(Estimate& result, double count, Quantile quantile) noexcept {
  const std::array targets{&result.q01, &result.q05, &result.q50, &result.q95, &result.q99};
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const auto share = proportion::observed(published_probabilities[i], count);
    if (const std::optional<double> value = quantile(share.value))
      *targets[i] = between(*value, quantile(share.low), quantile(share.high));
  }
}

}  // namespace tickfit
