#pragma once
#include "tickfit/fractional/drift.hpp"

#include <bitset>

namespace tickfit {

/// The values of the parameters that are simulated: 64 of one, or 16 by 16 of two. They are evenly spaced, or
/// geometrically where a range keeps one sign and spans a factor of 4. A place is counted in nodes on each axis.
class parameter_lattice {
public:
  static constexpr std::size_t max_nodes = 256;
  /// A number for each node; infinite where it has no law.
  using surface = std::array<double, max_nodes>;
  using region = std::bitset<max_nodes>;

  struct minimum {
    std::size_t node = 0;
    drift_point place{};
    std::array<bool, 2> on_edge{};  ///< of the range, or of the nodes that have a law
  };

  explicit parameter_lattice(std::span<const parameter_range> ranges) : ranges_(ranges.begin(), ranges.end()) {}

  [[nodiscard]] std::size_t parameters() const noexcept { return ranges_.size(); }
  [[nodiscard]] std::size_t side() const noexcept { return parameters() == 1 ? 64 : 16; }
  [[nodiscard]] std::size_t size() const noexcept { return parameters() == 1 ? side() : max_nodes; }
  [[nodiscard]] drift_point place_of(std::size_t node) const noexcept;
  /// A place past an end of the range counts as that end.
  [[nodiscard]] double value(std::size_t axis, double place) const noexcept;
  [[nodiscard]] drift_point theta(const drift_point& place) const noexcept;
  /// The change of a parameter from one node to the next, about a place.
  [[nodiscard]] double spacing(std::size_t axis, double place) const noexcept;

  /// Scans every node, then refines the best by a quadratic through its neighbours.
  [[nodiscard]] minimum minimise(const surface& values) const noexcept;
  /// That quadratic about a minimum's node, at its place.
  [[nodiscard]] double interpolate(const surface& values, const minimum& at) const noexcept;
  /// The nodes of `within` that can be reached from `start` through neighbours, diagonal ones too.
  [[nodiscard]] region connected(const region& within, std::size_t start) const noexcept;

private:
  struct quadratic;

  [[nodiscard]] bool geometric(std::size_t axis) const noexcept;
  [[nodiscard]] quadratic around(const surface& values, std::size_t node) const noexcept;

  std::vector<parameter_range> ranges_;
};

/// Stretches the intervals over every node of a confidence set.
void cover(const parameter_lattice& lattice, const parameter_lattice::region& set, drift_estimate& result) noexcept;

}  // namespace tickfit
