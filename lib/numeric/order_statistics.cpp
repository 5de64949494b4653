#include "numeric/order_statistics.hpp"

#include <algorithm>

namespace tickfit {
namespace {

/// Moves the values that satisfy `belongs_left` to the front and returns their number.
template <class Predicate> std::size_t partition(std::span<double> values, Predicate belongs_left) noexcept {
  std::size_t left = 0;
  for (double& slot : values) {
    const double value = slot;
    slot = values[left];
    values[left] = value;
    left += static_cast<std::size_t>(belongs_left(value));
  }
  return left;
}

}  // namespace

double select_rank(std::span<double> values, std::size_t rank) noexcept {
  while (values.size() > 1) {
    const double a = values[values.size() / 4];
    const double b = values[values.size() / 2];
    const double c = values[values.size() * 3 / 4];
    const double pivot = std::clamp(c, std::min(a, b), std::max(a, b));
    std::size_t split = partition(values, [pivot](double value) { return value < pivot; });
    if (split == 0) {  // the pivot is the least value, and may have many ties
      split = partition(values, [pivot](double value) { return value <= pivot; });
      if (rank < split) return pivot;
    }
    if (rank < split) {
      values = values.first(split);
    } else {
      values = values.subspan(split);
      rank -= split;
    }
  }
  return values[0];
}

}  // namespace tickfit
