// One estimator on a sliding window, with no engine.
#include <iostream>
#include <tickfit/diffusion/ou.hpp>
#include <tickfit/simulate/paths.hpp>
#include <tickfit/window/windowed.hpp>

int main() {
  tickfit::ou_path prices({.kappa = 0.02, .mean = 100, .sigma = 0.05}, /*dt=*/1, /*seed=*/1);

  tickfit::windowed<tickfit::ou_estimator> ou({.window = 3600, .dt = 1});
  for (int second = 0; second < 10'000; ++second) ou.push(prices.next());

  const tickfit::ou_estimate estimate = ou.solve();
  std::cout << name(estimate.status) << ", " << name(estimate.verdict) << '\n';
  if (estimate.half_life) std::cout << "half-life " << estimate.half_life->value << " s\n";
}
