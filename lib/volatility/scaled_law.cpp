#include "tickfit/volatility/scaled_law.hpp"

#include "numeric/prefetch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace tickfit {
namespace {

constexpr double bins_per_unit = 16;  // of asinh
constexpr double middle_edge = scaled_law::bins / 2.0;

constexpr std::size_t middle_bin = scaled_law::bins / 2;
constexpr double largest_size = 27;  // It lies in the last bin.

/// Cuts each octave of 1 + size into 32 cells, by the number's leading bits.
constexpr std::size_t cell_of(double size) noexcept {
  constexpr unsigned other_bits = 47;
  return (std::bit_cast<std::uint64_t>(1 + size) - std::bit_cast<std::uint64_t>(1.0)) >> other_bits;
}

struct law_prior {
  law_prior() noexcept {
    double before = 0;
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
      edges[edge] = std::sinh((static_cast<double>(edge) - middle_edge) / bins_per_unit);
      const double a = edges[edge] / std::sqrt(2 + edges[edge] * edges[edge]);
      const double cumulative = scaled_law::prior_counts * (3 * a - a * a * a) / 4;
      if (edge > 0) counts[edge - 1] = cumulative - before;
      if (edge > 0) total += cumulative - before;
      before = cumulative;
    }
    for (std::size_t cell = 0, bin = middle_bin; cell < bins_of_cells.size(); ++cell) {
      while (cell_of(edges[bin + 1]) < cell && bin + 1 < scaled_law::bins) ++bin;
      bins_of_cells[cell] = static_cast<std::uint8_t>(bin);
    }
  }

  /// The bin of the cell's least size. No cell is as wide as a bin, so its greatest is in that or the next.
  std::array<std::uint8_t, cell_of(largest_size) + 1> bins_of_cells{};
  std::array<double, scaled_law::bins + 1> edges{};
  std::array<double, scaled_law::bins> counts{};
  double total = 0;
};

const law_prior& shared_prior() noexcept {
  static const law_prior prior;
  return prior;
}

}  // namespace

void scaled_law::prefetch() const noexcept {
  constexpr std::size_t in_a_line = 16;
  prefetch_each(counts_[middle_bin - in_a_line], counts_[middle_bin], counts_[middle_bin + in_a_line], total_);
}

void scaled_law::add(double scaled) noexcept {
  constexpr float most_counts = 2000;
  const law_prior& prior = shared_prior();
  const double size = std::min(largest_size, std::abs(scaled));
  const std::size_t first = prior.bins_of_cells[cell_of(size)];
  const std::size_t bin = first + std::size_t{size >= prior.edges[first + 1]};
  const std::size_t is_fall = std::signbit(scaled) ? 1 : 0;  // It is a toss-up, so there is no branch on it.
  ++counts_[bin - is_fall * 2 * (bin - middle_bin)];
  ++total_;
  if (total_ < most_counts) return;
  for (float& count : counts_) count /= 2;
  total_ /= 2;
}

scaled_law::crossing scaled_law::cross(double share, bool upwards) const noexcept {
  const law_prior& prior = shared_prior();
  const std::size_t last = upwards ? bins - 1 : 0;
  std::size_t bin = bins - 1 - last;
  double needed = share * (total_ + prior.total);
  const auto mass = [&] { return counts_[bin] + prior.counts[bin]; };
  for (; bin != last && needed > mass(); upwards ? ++bin : --bin) needed -= mass();
  const double filled = std::min(1.0, needed / mass());
  return {bin, needed, std::lerp(prior.edges[bin], prior.edges[bin + 1], upwards ? filled : 1 - filled)};
}

double scaled_law::quantile(double share) const noexcept {
  return widening() * cross(std::min(share, 1 - share), share <= 0.5).value;
}

double scaled_law::mean_below(double share) const noexcept {
  const law_prior& prior = shared_prior();
  const crossing end = cross(share, true);
  double moment = end.part * (prior.edges[end.bin] + end.value) / 2;
  for (std::size_t bin = 0; bin < end.bin; ++bin)
    moment += (counts_[bin] + prior.counts[bin]) * (prior.edges[bin] + prior.edges[bin + 1]) / 2;
  return widening() * moment / (share * (total_ + prior.total));
}

}  // namespace tickfit
