#include "adapters/settings/simulation_config.hpp"

#include "adapters/settings/formula.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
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
  const setting_list& config;
  double dt;
  std::uint64_t seed;
  const key_parts::simulate_keys& key = keys().simulate;

  [[nodiscard]] std::vector<double> list(const number_key& of, const std::vector<double>& usual) const {
    std::vector<double> numbers;
    for (const setting& item : config.items(of)) numbers.push_back(of.read(item));
    return numbers.empty() ? usual : numbers;
  }

  [[nodiscard]] ou_parameters ou() const {
    const ou_parameters usual;
    return {config.get(key.kappa, usual.kappa), config.get(key.mean, usual.mean), config.get(key.sigma, usual.sigma)};
  }

  [[nodiscard]] double hurst() const { return config.get(key.hurst); }
  /// The size of a step of fractional noise.
  [[nodiscard]] double fractional_step() const { return ou().sigma * std::pow(dt, hurst()); }
  [[nodiscard]] std::size_t whole_ticks() const { return resolve_ticks(config, max_fractional_draw); }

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
  const pearson_parameters parameters{kappa, mean, sigma, settings.config.get(settings.key.lambda, kappa / 5),
                                      settings.config.get(settings.key.centre, mean)};
  return settings.of_one(pearson_path(parameters, settings.dt, settings.seed), sigma);
}

simulation second_order(const model_settings& settings) {
  const pearson_parameters usual;
  const pearson_parameters parameters{
      settings.config.get(settings.key.kappa, usual.kappa), settings.config.get(settings.key.mean, usual.mean),
      settings.config.get(settings.key.sigma, usual.alpha), settings.config.get(settings.key.lambda, usual.lambda),
      settings.config.get(settings.key.centre, usual.centre)};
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
  const std::vector<double> drift = settings.list(settings.key.drift, {-0.02, 0.01, 0.01, -0.03});
  const auto dimension = static_cast<std::size_t>(std::lround(std::sqrt(drift.size())));
  std::vector<double> intercept(dimension);
  for (std::size_t i = 0; i < drift.size(); ++i)
    intercept[std::min(i / dimension, dimension - 1)] -= drift[i] * settings.ou().mean;
  linear_path path(settings.list(settings.key.intercept, intercept), drift, settings.ou().sigma, settings.dt,
                   settings.seed);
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

simulation kou(const model_settings& settings) {
  const kou_parameters parameters{settings.hurst(), settings.config.get(settings.key.friction), settings.ou().mean,
                                  settings.ou().sigma};
  return settings.of_whole({kou_path(parameters, settings.dt, settings.whole_ticks(), settings.seed)},
                           settings.fractional_step());
}

simulation arfima(const model_settings& settings) {
  const double d = settings.config.get(settings.key.d);
  return settings.about_mean(arfima_noise(d, settings.whole_ticks(), settings.seed), settings.ou().sigma);
}

simulation any_drift(const model_settings& settings) {
  const setting* const formula = settings.config.find(keys().simulate.formula);
  if (formula == nullptr) throw usage_error("the model drift needs a formula, such as --formula='-x*(1+cos(2*x))'");
  std::vector<std::string> names;
  drift_point values{};
  for (const setting& item : settings.config.items(keys().simulate.parameters)) {
    const std::size_t equals = item.value.find('=');
    if (equals == std::string::npos || names.size() == values.size()) item.refuse("must be one or two of NAME=NUMBER");
    values[names.size()] = settings.key.level(item.part(item.value.substr(equals + 1)));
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
  std::vector<const any_key*> own_keys;  // of those that only some models have
  duration step;
  simulation (*make)(const model_settings&);
};

std::vector<model> all_models() {
  const key_parts::simulate_keys& key = keys().simulate;
  return {
      {"ou", {&key.mean, &key.kappa}, 1s, ou},
      {"random-walk", {&key.mean}, 1s, random_walk},
      {"cir", {&key.mean, &key.kappa}, 1s, cir},
      {"pearson", {&key.mean, &key.kappa, &key.lambda, &key.centre}, 1s, pearson},
      {"linear", {&key.mean, &key.drift, &key.intercept}, 1s, linear},
      {"second-order", {&key.mean, &key.kappa, &key.lambda, &key.centre}, 1ms, second_order},
      {"fgn", {&key.mean, &key.hurst}, 1s, fgn},
      {"fbm", {&key.mean, &key.hurst}, 1s, fbm},
      {"fou", {&key.mean, &key.kappa, &key.hurst}, 1s, fou},
      {"kou", {&key.mean, &key.friction, &key.hurst}, 1s, kou},
      {"arfima", {&key.mean, &key.d}, 1s, arfima},
      {"drift", {&key.hurst, &key.formula, &key.parameters}, 1s, any_drift},
  };
}

}  // namespace

simulation resolve_simulation(const setting_list& config, const std::string& model_name) {
  const std::vector<model> models = all_models();
  std::vector<std::string_view> names;
  std::ranges::transform(models, std::back_inserter(names), &model::name);
  const model& chosen = models[setting{"", model_name, "the model"}.choice(names)];
  for (const model& other : models) {
    for (const any_key* const key : other.own_keys) {
      if (config.has(*key) && std::ranges::count(chosen.own_keys, key) == 0)
        config.find(*key)->refuse("does not apply to the model " + model_name);
    }
  }
  const duration step = config.get(keys().simulate.step, chosen.step);
  simulation made =
      chosen.make({config, std::chrono::duration<double>(step).count(), config.get(keys().simulate.seed)});
  made.step = step;
  return made;
}

std::uint64_t resolve_ticks(const setting_list& config, std::uint64_t most) {
  const any_key& ticks = keys().simulate.ticks;
  return std::min(config.value(ticks).count(1, config.has(ticks) ? most : UINT64_MAX), most);
}

}  // namespace tickfit
