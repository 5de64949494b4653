#pragma once
#include "numeric/minimum.hpp"

#include <array>
#include <functional>

namespace tickfit {

/// So many problems of one shape are solved side by side, in vector registers, for about the price of one.
inline constexpr std::size_t lane_count = 8;
using lanes = std::array<double, lane_count>;

struct least_cost {
  double place = 0;
  double cost = 0;
};

/// Gives a cost at eight places at once. Made from `std::cref` of a callable, it allocates nothing.
using lane_costs = std::function<lanes(const lanes&)>;

/// The minimum of a smooth, positive cost, which may be at an end of the range. Each dip of a first look is narrowed
/// down until the polynomial through eight costs is right to the share `tolerance` of them.
[[nodiscard]] least_cost search_in_lanes(const lane_costs& costs_at, search_range range, double tolerance) noexcept;

}  // namespace tickfit
