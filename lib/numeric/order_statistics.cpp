#include "numeric/order_statistics.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace tickfit {
namespace {

constexpr std::size_t most_set_aside = 1024;

#ifdef __x86_64__
/// Does the work of `partition` on whole vectors, and returns how many values those are.
[[gnu::target("avx512f,popcnt")]] std::size_t partition_vectors(std::span<double> values, double pivot, double* others,
                                                                std::size_t& left) noexcept {
  constexpr std::size_t width = 8;
  std::size_t kept = 0;
  std::size_t done = 0;
  for (; done + width <= values.size(); done += width) {
    const __m512d part = _mm512_loadu_pd(&values[done]);
    const __mmask8 below = _mm512_cmp_pd_mask(part, _mm512_set1_pd(pivot), _CMP_LT_OQ);
    _mm512_storeu_pd(&values[kept], _mm512_mask_compress_pd(part, below, part));
    _mm512_storeu_pd(others + (done - kept), _mm512_mask_compress_pd(part, static_cast<__mmask8>(~below), part));
    kept += static_cast<std::size_t>(std::popcount(below));
  }
  left = kept;
  return done;
}
#endif

/// Moves the values below the pivot to the front, in their order, and returns their number. Each is written to both
/// sides, and kept on one.
std::size_t partition(std::span<double> values, double pivot) noexcept {
  std::array<double, most_set_aside> others;
  std::size_t left = 0;
  std::size_t done = 0;
#ifdef __x86_64__
  constexpr std::size_t worth_vectors = 24;
  if (values.size() >= worth_vectors && __builtin_cpu_supports("avx512f"))
    done = partition_vectors(values, pivot, others.data(), left);
#endif
  for (std::size_t i = done; i < values.size(); ++i) {
    const double value = values[i];
    values[left] = value;
    others[i - left] = value;
    left += static_cast<std::size_t>(value < pivot);
  }
  std::copy_n(others.begin(), values.size() - left, values.subspan(left).begin());
  return left;
}

}  // namespace

double select_rank(std::span<double> values, std::size_t rank) noexcept {
  if (values.size() > most_set_aside) {
    std::ranges::nth_element(values, values.subspan(rank).begin());
    return values[rank];
  }
  while (values.size() > 1) {
    const double a = values[values.size() / 4];
    const double b = values[values.size() / 2];
    const double c = values[values.size() * 3 / 4];
    const double pivot = std::clamp(c, std::min(a, b), std::max(a, b));
    std::size_t split = partition(values, pivot);
    if (split == 0) {  // the pivot is the least value, and may have many ties
      split = partition(values, std::nextafter(pivot, HUGE_VAL));
      if (rank < split || split == 0) return pivot;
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
