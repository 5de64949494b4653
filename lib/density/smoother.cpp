#include "density/smoother.hpp"

#include "numeric/widest_vectors.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tickfit {

double kernel_width(double bandwidth) noexcept {
  constexpr double min_width = 0.6;
  return std::sqrt(std::max(bandwidth * bandwidth - binning_variance, min_width * min_width));
}

smoother smoother::gaussian(double width) noexcept {
  smoother filter;
  filter.radius_ = std::min(max_radius, static_cast<std::size_t>(std::lround(radius_in_widths * width)));
  // exp(-k²/2w²) by recurrence: the ratio of neighbouring taps is itself geometric.
  double ratio = std::exp(-0.5 / (width * width));
  const double ratio_factor = ratio * ratio;
  double tap = 1;
  double total = -1;
  for (std::size_t k = 0; k <= filter.radius_; ++k) {
    filter.taps_[k] = static_cast<float>(tap);
    total += 2 * tap;
    tap *= ratio;
    ratio *= ratio_factor;
  }
  for (float& each : filter.taps_) each *= static_cast<float>(1 / total);
  return filter;
}

smoother smoother::binomial() noexcept {
  smoother filter;
  filter.taps_ = {6.0F / 16, 4.0F / 16, 1.0F / 16};
  filter.radius_ = 2;
  return filter;
}

template <class Registers>
void smoother::apply_in(const float* in, std::ptrdiff_t stride, std::size_t count, float* out) const noexcept {
  using floats = typename Registers::floats;
  constexpr std::size_t width = sizeof(floats) / sizeof(float);
  constexpr std::size_t vectors = std::min<std::size_t>(8, chunk_size / width);  // of sums, which stay in registers
  const auto radius = static_cast<std::ptrdiff_t>(radius_);
  for (std::size_t i = 0; i < count; i += vectors * width) {
    const float* const centre = in + i;
    std::array<floats, vectors> sums;
#pragma GCC unroll 8
    for (std::size_t v = 0; v < vectors; ++v) {
      floats middle;
      std::memcpy(&middle, centre + v * width, sizeof middle);
      sums[v] = taps_[0] * middle;
    }
    for (std::ptrdiff_t k = 1; k <= radius; ++k) {
#pragma GCC unroll 8
      for (std::size_t v = 0; v < vectors; ++v) {
        floats before;
        floats after;
        std::memcpy(&before, centre - k * stride + v * width, sizeof before);
        std::memcpy(&after, centre + k * stride + v * width, sizeof after);
        sums[v] += taps_[static_cast<std::size_t>(k)] * (before + after);
      }
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < vectors; ++v) {
      const floats sum = sums[v];
      std::memcpy(out + i + v * width, &sum, sizeof sum);
    }
  }
}

void smoother::apply(const float* in, std::ptrdiff_t stride, std::size_t count, float* out) const noexcept {
  with_widest_vectors([&]<class Registers>(Registers) { this->apply_in<Registers>(in, stride, count, out); });
}

void smooth_in_place(std::span<float> values, std::size_t nodes, std::span<const smoother> filters) noexcept {
  constexpr std::size_t most = square_nodes;
  const std::size_t margin = max_radius_in_place(filters.size());
  const std::size_t rows = values.size() / nodes;
  alignas(64) std::array<float, 2 * most * most> padded;
  if (filters.size() == 2) {
    const std::size_t edge = filters[0].radius() * nodes;
    std::fill_n(padded.begin(), edge, 0.0F);
    std::fill_n(std::ranges::copy(values, &padded[edge]).out, edge, 0.0F);
    filters[0].apply(&padded[edge], static_cast<std::ptrdiff_t>(nodes), values.size(), values.data());
  }
  // The rows go through as one line, with zeros between them.
  const std::size_t pitch = nodes + margin;
  std::fill_n(padded.begin(), 2 * margin + rows * pitch, 0.0F);
  for (std::size_t row = 0; row < rows; ++row) std::copy_n(&values[row * nodes], nodes, &padded[margin + row * pitch]);
  alignas(64) std::array<float, 2 * most * most> smoothed;
  filters.back().apply(&padded[margin], 1, rows == 1 ? nodes : rows * pitch, smoothed.data());
  for (std::size_t row = 0; row < rows; ++row) std::copy_n(&smoothed[row * pitch], nodes, &values[row * nodes]);
}

void smooth_square(const binned_grid<2, square_nodes>& grid, double total, double row_bandwidth,
                   double column_bandwidth, std::span<float, square_nodes * square_nodes> out) noexcept {
  constexpr std::size_t nodes = square_nodes;
  constexpr std::size_t margin = nodes / 2;
  const auto filter = [](double bandwidth) {
    return smoother::gaussian(std::min(kernel_width(bandwidth), margin / smoother::radius_in_widths));
  };
  const smoother across_rows = filter(row_bandwidth);
  const smoother along_rows = filter(column_bandwidth);

  with_widest_vectors([&]<class Registers>(Registers) {
    alignas(64) std::array<float, (nodes + 2 * margin) * nodes> stacked;
    grid.read(&stacked[margin * nodes], total);
    const std::size_t zero_count = (across_rows.radius() + 1) * nodes;
    std::fill_n(&stacked[(margin + 1) * nodes - zero_count], zero_count, 0.0F);
    std::fill_n(&stacked[(margin + nodes - 1) * nodes], zero_count, 0.0F);

    // A few rows at a time go through both passes, which keeps them in the first-level cache.
    constexpr std::size_t batch = 8;
    constexpr std::size_t pitch = nodes + margin;
    alignas(64) std::array<float, margin + batch * pitch> spaced{};
    for (std::size_t first = 0; first < nodes; first += batch) {
      for (std::size_t row = 0; row < batch; ++row) {
        float* const line = &spaced[margin + row * pitch];
        across_rows.apply_in<Registers>(&stacked[(margin + first + row) * nodes], nodes, nodes, line);
        line[0] = line[nodes - 1] = 0;
      }
      for (std::size_t row = 0; row < batch; ++row)
        along_rows.apply_in<Registers>(&spaced[margin + row * pitch], 1, nodes, &out[(first + row) * nodes]);
    }
  });
}

}  // namespace tickfit
