#include "daemon/latency/trial.hpp"

#include <algorithm>
#include <cmath>

namespace tickfit {

percentiles percentiles::of(std::vector<duration> delays) {
  if (delays.empty()) return {};
  std::ranges::sort(delays);
  const auto at = [&delays](std::size_t per_mille) { return delays[(delays.size() * per_mille + 999) / 1000 - 1]; };
  return {delays.size(), at(500), at(900), at(990), at(999), delays.back()};
}

double highest_rate(double first, bool first_sustained, double most, const std::function<bool(double)>& sustains) {
  constexpr double least_share = 1.0 / 64;
  constexpr int bisections = 3;
  double good = first_sustained ? first : 0;
  double bad = first_sustained ? 0 : first;
  const auto probe = [&](double rate) { (sustains(rate) ? good : bad) = rate; };
  while (bad == 0 && good < most) probe(std::min(2 * good, most));
  while (good == 0 && bad > first * least_share) probe(bad / 2);
  for (int i = 0; i < bisections && good > 0 && bad > 0; ++i) probe(std::sqrt(good * bad));
  return good;
}

}  // namespace tickfit
