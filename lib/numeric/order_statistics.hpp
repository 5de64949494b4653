#pragma once
#include <cstddef>
#include <cstdint>
#include <span>

namespace tickfit {

/// An interquartile range of a normal law, in standard deviations.
inline constexpr double normal_iqr = 1.349;

/// Reorders `values` as std::nth_element does, and returns the value of that rank (from 0).
/// Up to 1,024 values its partition has no branch to mispredict, which makes it several times faster on noise.
double select_rank(std::span<double> values, std::size_t rank) noexcept;

/// The offset of pick `i` of `picks` from `length` items: one from each stride, at a place that varies
/// so that no period in the data can alias with the stride.
[[nodiscard]] inline std::uint64_t stride_pick(std::size_t i, std::size_t picks, std::size_t length) noexcept {
  constexpr std::uint32_t golden_fraction = 2654435769U;  // of 2^32
  const std::uint64_t stride = (std::uint64_t{length} << 16U) / picks;
  const std::uint64_t jitter = (static_cast<std::uint32_t>(i) * golden_fraction) >> 16U;
  return (i * stride + ((jitter * stride) >> 16U)) >> 16U;
}

}  // namespace tickfit
