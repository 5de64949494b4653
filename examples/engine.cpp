// The whole engine: timed ticks of any symbols in, estimates out.
#include <iostream>
#include <tickfit/engine/engine.hpp>
#include <tickfit/simulate/paths.hpp>

class printer final : public tickfit::estimate_sink {
public:
  void take(const tickfit::solve_result& solve) override {
    if (const tickfit::parameter half_life = solve.estimates.front()["half_life"]) {
      std::cout << solve.series << ": half-life " << half_life->value << ' ' << solve.unit << '\n';
    }
  }
};

int main() {
  using namespace std::chrono_literals;
  tickfit::engine_settings settings;
  settings.defaults.fits = {"ou"};
  settings.defaults.every = 600;

  printer sink;
  tickfit::engine engine(settings, sink);
  const tickfit::symbol_id symbol = engine.symbol("SIM");

  tickfit::ou_path prices({.kappa = 0.02}, /*dt=*/0.25, /*seed=*/1);
  const tickfit::timestamp open = std::chrono::sys_days{2026y / 1 / 1};
  for (auto time = open; time < open + 2h; time += 250ms) engine.push({time, prices.next(), symbol});
  engine.finish();
}
