#include "adapters/settings/simulation_config.hpp"

#include "adapters/settings/formula.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/engine/settings.hpp"
#include "tickfit/simulate/diffusions.hpp"
#include "tickfit/simulate/fractional.hpp"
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

  [[nodiscard]] double hurst() const { return given.number("simulate.hurst", 0.7, 0.001, 0.999); }
  /// The size of a step of fractional noise.
  [[nodiscard]] double fractional_step() const { return ou().sigma * std::pow(dt, hurst()); }
  [[nodiscard]] std::size_t whole_ticks() const {
    return given.count("simulate.ticks", usual_simulated_ticks, 1, max_fractional_draw);
  }

  /// Plays back a path that was drawn whole, a row for each coordinate.
  [[nodiscard]] simulation of_whole(drift_samples rows, double ordinary_step) const {
    const std::size_t dimension = rows.size();
    return {{},
            seed,
            dimension,
            ordinary_step,
            [rows = std::move(rows), next = std::size_t{0}](std::span<double> prices) mutable {
              for (std::size_t c = 0; c < prices.size(); ++c) prices[c] = rows[c][next];
              ++next;
            }};
  }

  [[nodiscard]] simulation about_mean(std::vector<double> noise, double scale) const {
    const double mean = ou().mean;
    for (double& value : noise) value = mean + scale * value;
    return of_whole({std::move(noise)}, scale);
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

simulation fgn(const model_settings& settings) {
  return settings.about_mean(fractional_noise(settings.hurst(), settings.whole_ticks(), settings.seed),
                             settings.fractional_step());
}

simulation fou_with(const model_settings& settings, double kappa) {
  const fou_parameters parameters{settings.hurst(), kappa, settings.ou().mean, settings.ou().sigma};
  return settings.of_whole({fou_path(parameters, settings.dt, settings.whole_ticks(), settings.seed)},
                           settings.fractional_step());
}

simulation fbm(const model_settings& settings) {
  return fou_with(settings, 0);
}

simulation fou(const model_settings& settings) {
  return fou_with(settings, settings.ou().kappa);
}

simulation arfima(const model_settings& settings) {
  const double d = settings.given.number("simulate.d", 0.3, -0.499, 0.499);
  return settings.about_mean(arfima_noise(d, settings.whole_ticks(), settings.seed), settings.ou().sigma);
}

simulation any_drift(const model_settings& settings) {
  const setting* const formula = settings.given.find("simulate.formula");
  if (formula == nullptr) throw usage_error("the model drift needs a formula, such as --formula='-x*(1+cos(2*x))'");
  std::vector<std::string> names;
  drift_point values{};
  for (const setting& item : settings.given.items("simulate.parameters")) {
    const std::size_t equals = item.value.find('=');
    if (equals == std::string::npos || names.size() == values.size()) item.refuse("must be one or two of NAME=NUMBER");
    values[names.size()] =
        setting{"", item.value.substr(equals + 1), item.origin}.number(-largest_simulated, largest_simulated);
    names.emplace_back(trimmed(std::string_view{item.value}.substr(0, equals)));
  }
  try {
    const std::unique_ptr<drift_function> drift = compile_formula(formula->value, names);
    drift->set_parameters(values);
    const drift_noise noise{settings.hurst(), {settings.ou().sigma, settings.ou().sigma}};
    return settings.of_whole(drift_path(*drift, noise, settings.dt, settings.whole_ticks(), settings.seed),
                             settings.fractional_step());
  } catch (const std::invalid_argument& error) {
    formula->refuse(error.what());
  }
}

struct model {
  std::string_view name;
  std::string_view own_keys;  // of those that only some models have
  duration step;
  simulation (*make)(const model_settings&);
};

constexpr auto models = std::to_array<model>({
    {"ou", "mean kappa", 1s, ou},
    {"random-walk", "mean", 1s, random_walk},
    {"cir", "mean kappa", 1s, cir},
    {"pearson", "mean kappa lambda centre", 1s, pearson},
    {"linear", "mean drift intercept", 1s, linear},
    {"second-order", "mean kappa lambda centre", 1ms, second_order},
    {"fgn", "mean hurst", 1s, fgn},
    {"fbm", "mean hurst", 1s, fbm},
    {"fou", "mean kappa hurst", 1s, fou},
    {"arfima", "mean d", 1s, arfima},
    {"drift", "hurst formula parameters", 1s, any_drift},
});

}  // namespace

simulation resolve_simulation(const setting_list& given, const std::string& model_name) {
  std::vector<std::string_view> names;
  std::ranges::transform(models, std::back_inserter(names), &model::name);
  const model& chosen = models[setting{"", model_name, "the model"}.choice(names)];
  for (const std::string key :
       {"mean", "kappa", "lambda", "centre", "drift", "intercept", "hurst", "d", "formula", "parameters"}) {
    const setting* const value = given.find("simulate." + key);
    if (value != nullptr && (' ' + std::string(chosen.own_keys) + ' ').find(' ' + key + ' ') == std::string::npos)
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
