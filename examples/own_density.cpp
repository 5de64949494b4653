// Fits an invariant density of your own. A particle in the double well dX = (a X - X³) dt + sigma dW
// has the invariant density exp((a x² - x⁴/2) / sigma²), whatever its speed.
#include <cmath>
#include <iostream>
#include <random>
#include <tickfit/diffusion/invariant.hpp>
#include <tickfit/window/windowed.hpp>

class double_well final : public tickfit::invariant_model {
public:
  [[nodiscard]] std::size_t parameter_count() const noexcept override { return 2; }

  [[nodiscard]] starting_point start(const tickfit::sample_spread& samples) const noexcept override {
    const double variance = samples.deviation[0] * samples.deviation[0];
    return {.theta = {variance, variance}, .scale = {variance, variance}};
  }

  [[nodiscard]] bool log_density(const parameters& theta, const tickfit::model_grid& grid,
                                 std::span<float> out) const noexcept override {
    const double a = theta[0];
    const double sigma = theta[1];
    grid.fill(out, [=](double x, double /*y*/) { return x * x * (a - x * x / 2) / (sigma * sigma); });
    return sigma > 0;
  }

  [[nodiscard]] std::vector<reported_name> reported() const override { return {{"a", ""}, {"sigma", "", true}}; }
  [[nodiscard]] reported_values report(const parameters& theta) const noexcept override { return {theta[0], theta[1]}; }
};

int main() {
  tickfit::windowed<tickfit::invariant_estimator> fit({.window = 50'000},
                                                      tickfit::invariant_options{std::make_shared<double_well>()});

  constexpr double substep = 0.005;
  std::mt19937_64 random(1);
  std::normal_distribution<double> shock(0, 0.9 * std::sqrt(substep));
  double x = 1;
  for (int step = 0; step < 5'000'000; ++step) {
    x += (1.2 * x - x * x * x) * substep + shock(random);
    if (step % 100 == 0) fit.push(x);
  }

  const tickfit::invariant_estimate estimate = fit.solve();
  const tickfit::quantity a = estimate.values[0].value_or(tickfit::quantity{});
  const tickfit::quantity sigma = estimate.values[1].value_or(tickfit::quantity{});
  std::cout << "a = " << a.value << " ± " << a.se.value_or(0) << " (truly 1.2)\n"
            << "sigma = " << sigma.value << " ± " << sigma.se.value_or(0) << " (truly 0.9)\n";
}
