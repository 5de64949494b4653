#include "tickfit/volatility/scaled_law.hpp"

#include <algorithm>
#include <cmath>

namespace tickfit {
namespace {

constexpr double bins_per_unit = 16;  // of asinh
constexpr double middle_edge = scaled_law::bins / 2.0;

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
  }

  std::array<double, scaled_law::bins + 1> edges{};
  std::array<double, scaled_law::bins> counts{};
  double total = 0;
};

}  // namespace

void scaled_law::add(double scaled) noexcept {
  constexpr float most_counts = 2000;
  constexpr double beyond_the_bins = 100;
  const double size = std::min(beyond_the_bins, std::abs(scaled));
  const double place = std::copysign(bins_per_unit * std::log(size + std::sqrt(size * size + 1)), scaled) + middle_edge;
  ++counts_[static_cast<std::size_t>(std::clamp(place, 0.0, bins - 1.0))];
  ++total_;
  if (total_ < most_counts) return;
  for (float& count : counts_) count /= 2;
  total_ /= 2;
}

scaled_law::tail scaled_law::below(double share) const noexcept {
  static const law_prior prior;
  const double needed = share * (total_ + prior.total);
  double counted = 0;
  double moment = 0;
  double quantile = 0;
  for (std::size_t bin = 0; bin < bins; ++bin) {
    const double mass = counts_[bin] + prior.counts[bin];
    const bool is_last = counted + mass >= needed;
    const double part = is_last ? needed - counted : mass;
    quantile = is_last ? std::lerp(prior.edges[bin], prior.edges[bin + 1], part / mass) : prior.edges[bin + 1];
    counted += part;
    moment += part * (prior.edges[bin] + quantile) / 2;
    if (is_last) break;
  }
  const double widening = 1 + double{doubt_} * prior_counts / count();
  return {widening * quantile, widening * moment / needed};
}

}  // namespace tickfit
