#pragma once
#include "fractional/drift_scheme.hpp"
#include "tickfit/fractional/drift.hpp"

namespace tickfit {

/// The grid on which laws are compared.
struct law_grid {
  std::size_t dimension = 1;
  std::array<axis, 2> axes{};

  /// How far it reaches to each side, in robust deviations.
  [[nodiscard]] static constexpr double half_width(std::size_t dimension) noexcept { return dimension == 1 ? 8 : 4.6; }
  /// The grid that a window with these scales would have.
  [[nodiscard]] static law_grid around(std::span<const robust_scale> scales) noexcept;

  [[nodiscard]] std::size_t nodes() const noexcept {
    return dimension == 1 ? drift_line_grid::nodes : drift_square_grid::nodes;
  }
  [[nodiscard]] std::size_t cells() const noexcept { return dimension == 1 ? nodes() : nodes() * nodes(); }
  [[nodiscard]] bool operator==(const law_grid& other) const noexcept;
};

/// A law on a `law_grid`, as the distances need it. Data and model are smoothed alike, so that bias cancels.
class law_profile {
public:
  using masses = std::array<float, drift_square_grid::nodes * drift_square_grid::nodes>;

  /// `shares` sum to one.
  law_profile(const law_grid& grid, const masses& shares) noexcept;

  /// Of `count` values of a path, from the index `first` on, `stride` apart.
  [[nodiscard]] static law_profile of_stretch(const law_grid& grid, const drift_samples& path, std::size_t first,
                                              std::size_t count, double stride) noexcept;

  /// The square of the distance, which near its minimum is a parabola in the parameters.
  [[nodiscard]] double squared_distance(const law_profile& other, drift_distance kind) const noexcept;

private:
  std::size_t cells_;
  double mean_square_ = 0;
  masses roots_;
};

/// A whole path, binned finely on a grid of its own, from which it can be moved to any window's.
class simulated_law {
public:
  simulated_law(const drift_samples& path, std::span<const robust_scale> scales);

  [[nodiscard]] law_profile on(const law_grid& grid) const noexcept;
  /// Of the heap that one takes.
  [[nodiscard]] static std::size_t bytes(std::size_t dimension) noexcept;

private:
  std::array<axis, 2> axes_{};
  std::vector<float> shares_;
};

}  // namespace tickfit
