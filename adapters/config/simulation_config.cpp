#include "adapters/config/simulation_config.hpp"

#include "tickfit/engine/settings.hpp"
#include "tickfit/simulate/diffusions.hpp"
#include "tickfit/simulate/paths.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

/// A model's settings, each with its usual value.
struct model_settings {
  const setting_list& given;
  double dt;
  std::uint64_t seed;

  [[nodiscard]] double size(const std::string& name, double usual) const {
    return given.number("simulate." + name, usual, 0, largest_simulated);
  }
  [[nodiscard]] double level(const std::string& name, double usual) const {
    return given.number("simulate." + name, usual, -largest_simulated, largest_simulated);
  }

  [[nodiscard]] std::vector<double> list(const std::string& name, const std::vector<double>& usual) const {
    std::vector<double> numbers;
    for (const setting& item : given.items("simulate." + name))
      numbers.push_back(item.number(-largest_simulated, largest_simulated));
    return numbers.empty() ? usual : numbers;
  }

  [[nodiscard]] ou_parameters ou() const {
    const ou_parameters usual;
    return {size("kappa", usual.kappa), level("mean", usual.mean), size("sigma", usual.sigma)};
  }

  template <class Path> [[nodiscard]] simulation of_one(Path path, double noise) const {
    return {{}, seed, 1, noise * std::sqrt(dt), [path](std::span<double> prices) mutable { prices[0] = path.next(); }};
  }
};

simulation ou(const model_settings& settings) {
  return settings.of_one(ou_path(settings.ou(), settings.dt, settings.seed), settings.ou().sigma);
}

simulation random_walk(const model_settings& settings) {
  return settings.of_one(ou_path({0, settings.ou().mean, settings.ou().sigma}, settings.dt, settings.seed),
                         settings.ou().sigma);
}

simulation cir(const model_settings& settings) {
  const auto [kappa, mean, sigma] = settings.ou();
  return settings.of_one(cir_path(kappa, mean, sigma, settings.dt, settings.seed), sigma * std::sqrt(mean));
}

simulation pearson(const model_settings& settings) {
  const auto [kappa, mean, sigma] = settings.ou();
  const pearson_parameters parameters{kappa, mean, sigma, settings.size("lambda", kappa / 5),
                                      settings.level("centre", mean)};
  return settings.of_one(pearson_path(parameters, settings.dt, settings.seed), sigma);
}

simulation second_order(const model_settings& settings) {
  const pearson_parameters usual;
  const pearson_parameters parameters{settings.size("kappa", usual.kappa), settings.level("mean", usual.mean),
                                      settings.size("sigma", usual.alpha), settings.size("lambda", usual.lambda),
                                      settings.level("centre", usual.centre)};
  const double usual_velocity = parameters.alpha / std::sqrt(2 * parameters.kappa);
  return {{},
          settings.seed,
          1,
          usual_velocity * settings.dt,
          [path = pearson_path(parameters, settings.dt, settings.seed)](std::span<double> prices) mutable {
            prices[0] = path.integral();
            path.next();
          }};
}

simulation linear(const model_settings& settings) {
  const std::vector<double> drift = settings.list("drift", {-0.02, 0.01, 0.01, -0.03});
  const auto dimension = static_cast<std::size_t>(std::lround(std::sqrt(drift.size())));
  std::vector<double> intercept(dimension);
  for (std::size_t i = 0; i < drift.size(); ++i)
    intercept[std::min(i / dimension, dimension - 1)] -= drift[i] * settings.ou().mean;
  linear_path path(settings.list("intercept", intercept), drift, settings.ou().sigma, settings.dt, settings.seed);
  return {{},
          settings.seed,
          dimension,
          settings.ou().sigma * std::sqrt(settings.dt),
          [path](std::span<double> prices) mutable { std::ranges::copy(path.next(), prices.begin()); }};
}

struct model {
  std::string_view name;
  std::string_view own_keys;  // of those that only some models have
  duration step;
  simulation (*make)(const model_settings&);
};

constexpr auto models = std::to_array<model>({
    {"ou", "kappa", 1s, ou},
    {"random-walk", "", 1s, random_walk},
    {"cir", "kappa", 1s, cir},
    {"pearson", "kappa lambda centre", 1s, pearson},
    {"linear", "drift intercept", 1s, linear},
    {"second-order", "kappa lambda centre", 1ms, second_order},
});

}  // namespace

simulation resolve_simulation(const setting_list& given, const std::string& model_name) {
  std::vector<std::string_view> names;
  std::ranges::transform(models, std::back_inserter(names), &model::name);
  const model& chosen = models[setting{"", model_name, "the model"}.choice(names)];
  for (const std::string key : {"kappa", "lambda", "centre", "drift", "intercept"}) {
    const setting* const value = given.find("simulate." + key);
    if (value != nullptr && chosen.own_keys.find(key) == std::string_view::npos)
      value->refuse("does not apply to the model " + model_name);
  }
  const setting* const given_step = given.find("simulate.step");
  const duration step = given_step != nullptr ? given_step->length(1ns, longest_step) : chosen.step;
  simulation made =
      chosen.make({given, std::chrono::duration<double>(step).count(), given.count("simulate.seed", 1, 0, UINT64_MAX)});
  made.step = step;
  return made;
}

}  // namespace tickfit
