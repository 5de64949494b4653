#include "long_memory/copulas.hpp"
#include "long_memory/decay_models.hpp"
#include "long_memory/lagged_copulas.hpp"
#include "tests/support/streaming.hpp"
#include "tickfit/long_memory/memory.hpp"
#include "tickfit/simulate/diffusions.hpp"

#include <numeric>

namespace tickfit::testing {
namespace {

using values = std::vector<double>;

memory_estimate fitted(const values& series, const memory_options& options = {}) {
  windowed<memory_estimator> memory({.window = series.size()}, options);
  memory.assign(series);
  return memory.solve();
}

template <class Change> values changed(values series, Change change) {
  std::ranges::transform(series, series.begin(), change);
  return series;
}

template <class Draw> score scored(double truth, Draw draw, const memory_options& options = {}) {
  score total{truth};
  for (std::uint64_t seed = 0; seed < 40; ++seed) total.add(fitted(draw(seed), options).decay);
  return total;
}

values moving_average(const values& shocks, const values& weights) {
  values series(shocks.size() - weights.size());
  for (std::size_t i = 0; i < series.size(); ++i)
    series[i] = std::inner_product(weights.rbegin(), weights.rend(), &shocks[i], 0.0);
  return series;
}

values ar1(double coefficient, std::uint64_t seed, std::size_t count = 1000) {
  return autoregression(count, coefficient, seed,
                        [](double, auto& random) { return std::normal_distribution<double>{}(random); });
}

TEST_CASE("memory: each model recovers its parameter") {
  const auto check = [](const score& total) {
    CHECK(std::abs(total.mean() - total.truth) < 0.015);
    CHECK(total.coverage() >= 0.85);
  };
  for (const double d : {-0.3, 0.1, 0.4}) check(scored(d, [=](auto seed) { return arfima_noise(d, 1000, seed); }));
  check(scored(0.7, [](auto seed) { return fractional_noise(0.7, 1000, seed); }, {decay_model::fgn}));
  check(scored(0.9, [](auto seed) { return ar1(0.9, seed); }, {decay_model::ar1}));
  check(scored(-0.5, [](auto seed) { return moving_average(ar1(0, seed), {1, -0.5}); }, {decay_model::ma1}));
}

TEST_CASE("memory: scale and monotone transforms change nothing, though they do in the paper's form") {
  const values series = arfima_noise(0.2, 1000, 1);
  const double d = value_of(fitted(series).decay);
  for (const double scale : {1e-8, 1e8})
    CHECK(value_of(fitted(changed(series, [=](double x) { return scale * (x + 100); })).decay) == near(d, 1e-3));
  CHECK(value_of(fitted(changed(series, [](double x) { return std::exp(x); })).decay) == near(d, 0.01));
  const memory_options paper{.paper = paper_form{}};
  CHECK(value_of(fitted(changed(series, [](double x) { return 2 * x; }), paper).decay) >
        value_of(fitted(series, paper).decay) + 0.1);
}

TEST_CASE("memory: an AR(1) is not long memory, and a random walk has no d") {
  const memory_estimate short_memory = fitted(ar1(0.5, 1, 4096));
  CHECK(value_of(short_memory.d_plain) > 0.35);
  CHECK(short_memory.verdict == verdict::short_memory);
  CHECK(covers(short_memory.decay, 0));
  CHECK(fitted(arfima_noise(0.3, 4096, 1)).verdict == verdict::long_memory);
  CHECK(fitted(arfima_noise(-0.3, 4096, 1)).verdict == verdict::antipersistent);
  const memory_estimate walk = fitted(ar1(1, 1));
  CHECK(walk.verdict == verdict::nonstationary);
  CHECK(!walk.decay);
  CHECK(fitted(ou_samples(3600, 0, 1, {.bounce = 3})).verdict == verdict::nonstationary);
}

TEST_CASE("memory: ties are undone, and summed away when there are too many") {
  const auto signs = [](auto seed) {
    return changed(arfima_noise(0.3, 2000, seed), [](double x) { return std::trunc(x / 1.47); });
  };
  CHECK(scored(0.3, signs).mean() == near(0.3, 0.06));
  const memory_estimate sparse = fitted(changed(ar1(0, 1, 4000), [](double x) { return std::trunc(x / 2.1); }));
  CHECK(value_of(sparse.stride) >= 2);
  CHECK(sparse.flags.has(flag::stale_samples));
  CHECK(covers(sparse.decay, 0));
}

TEST_CASE("memory: returns of one price step do not inherit the level's memory") {
  std::mt19937_64 random(1);
  double price = 5000;
  values sizes(4000);
  for (double& size : sizes) {
    const double step = static_cast<double>(random() % 5) - 2;
    size = std::abs(std::log1p(step / price));
    price += step;
  }
  CHECK(std::abs(value_of(fitted(sizes).d_plain)) < 0.03);
}

TEST_CASE("memory: skewed shocks, bad prints and absolute returns are recognised") {
  values weights{1};
  while (weights.size() < 500) weights.push_back(weights.back() * (1 - 0.7 / static_cast<double>(weights.size())));
  const auto skewed = [&](auto seed) {
    const auto shock = [](double, auto& random) { return std::exponential_distribution<double>{}(random); };
    return moving_average(autoregression(1500, 0, seed, shock), weights);
  };
  CHECK(fitted(skewed(1U)).flags.has(flag::non_gaussian));
  CHECK(scored(0.3, skewed).mean() == near(0.3, 0.05));

  const auto misprinted = [](auto seed) {
    noisy_tape tape({.bad_print_share = 0.01, .bad_print_size = 10}, seed + 100);
    return changed(arfima_noise(0.3, 1000, seed), [&](double x) { return tape.print(x); });
  };
  CHECK(scored(0.3, misprinted).coverage() >= 0.85);

  const auto magnitudes = [](auto seed) {
    std::mt19937_64 random(seed + 100);
    return changed(arfima_noise(0.4, 4096, seed),
                   [&](double x) { return std::exp(0.4 * x) * std::abs(std::normal_distribution<double>{}(random)); });
  };
  const memory_estimate one = fitted(magnitudes(1U));
  CHECK(one.flags.has(flag::noisy));
  CHECK(value_of(one.d_plain) < 0.2);
  const score total = scored(0.4, magnitudes);
  CHECK(total.mean() == near(0.4, 0.1));
  CHECK(total.coverage() >= 0.85);
}

TEST_CASE("memory: a daily pattern, or volatility of short memory, leaves 0 in d's interval") {
  const auto opening = [](auto seed) {
    double second = 0;
    return changed(arfima_noise(0, 3600, seed),
                   [&](double x) { return std::abs(x) * (1 + 2 * std::exp(-++second / 1950)); });
  };
  const auto stochastic = [](auto seed) {
    std::mt19937_64 random(seed + 100);
    return changed(ou_samples(3600, 0.0023, seed), [&](double x) {
      return std::exp(0.034 * x) * std::abs(std::normal_distribution<double>{}(random));
    });
  };
  CHECK(scored(0, opening).coverage() >= 0.9);
  CHECK(scored(0, stochastic).coverage() >= 0.9);
}

TEST_CASE("memory: d of 0.6, as a log volatility has, is long memory") {
  values series = arfima_noise(-0.4, 4096, 1);
  std::partial_sum(series.begin(), series.end(), series.begin());
  windowed<memory_estimator> memory({.window = series.size(), .bars = true});
  memory.assign(series);
  CHECK(memory.solve().verdict == verdict::long_memory);
}

TEST_CASE("memory: a price under lasting noise still wanders") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const values noise = ou_samples(3600, 0.5, seed + 100);
    std::size_t i = 0;
    const values prices = changed(ou_samples(3600, 0, seed), [&](double x) { return x + 3 * noise[i++]; });
    CHECK(fitted(prices).verdict == verdict::nonstationary);
  }
}

TEST_CASE("memory: no pair spans a break, so the order of the stretches does not matter") {
  constexpr std::size_t stretch = 100;
  const values series = arfima_noise(0.3, 10 * stretch, 1);
  const auto curve = [&](std::size_t stride, const memory_options& options) {
    windowed<memory_estimator> memory({.window = series.size()}, options);
    for (std::size_t i = 0; i < series.size(); ++i)
      memory.push(series[i / stretch * stride % 10 * stretch + i % stretch], {.after_break = i % stretch == 0});
    return memory.estimator().curve(memory.ring()).value_or(decay_curve{}).measured;
  };
  for (const auto& paper : {std::optional<paper_form>{}, std::optional{paper_form{}},
                            std::optional{paper_form{.estimator = copula_estimator::spearman}},
                            std::optional{paper_form{.estimator = copula_estimator::kendall}}}) {
    const lag_array in_order = curve(1, {.paper = paper});
    const lag_array shuffled = curve(3, {.paper = paper});
    CHECK(in_order[1] > 0.2);
    for (std::size_t lag = 1; lag <= paper_lags; ++lag) CHECK(std::abs(shuffled[lag] - in_order[lag]) < 1e-5);
  }
}

TEST_CASE("memory: windows with nothing to measure say so") {
  for (const memory_options& options : {memory_options{}, memory_options{.paper = paper_form{}}}) {
    windowed<memory_estimator> memory({.window = 300}, options);
    CHECK(memory.solve().status == status::warming);
    memory.append(values(300, 1));
    CHECK(memory.solve().status == status::flat);
    for (const double value : ar1(0, 1, 300)) memory.push(value, {.after_break = true});
    CHECK(memory.solve().status == status::unresolved);
  }
  values alternating(1000);
  for (std::size_t i = 0; i < alternating.size(); i += 2) alternating[i] = 1;
  CHECK(fitted(alternating).status == status::unresolved);
  values one_spike(1000);
  one_spike[500] = 1e60;
  CHECK(fitted(one_spike).status == status::unresolved);
}

TEST_CASE("memory: the centring is that of the summed correlations") {
  constexpr std::size_t n = 250;
  for (const decay_model model : {decay_model::arfima, decay_model::fgn, decay_model::ar1, decay_model::ma1}) {
    values plain(n);
    model_correlations(model, 0.4, plain);
    double lost = 1.0 / n;
    for (std::size_t lag = 1; lag < n; ++lag) lost += 2 * static_cast<double>(n - lag) * plain[lag] / (n * n);
    values centred(2);
    centred_correlations(model, 0.4, n, centred);
    CHECK(centred[1] == near((plain[1] - lost) / (1 - lost), 1e-8));
  }
}

TEST_CASE("memory: each copula's density has unit mass and the family's rank correlations") {
  constexpr std::size_t cells = 200;
  const auto middle = [](std::size_t cell) { return (static_cast<double>(cell) + 0.5) / cells; };
  for (const copula_family family : {copula_family::frank, copula_family::fgm, copula_family::amh}) {
    for (const double theta : {-0.7, 0.6}) {
      values below(cells);  // the mass in earlier rows, up to each column
      double mass = 0;
      double rho = -3;
      double tau = -1;
      for (std::size_t i = 0; i < cells; ++i) {
        double row = 0;
        for (std::size_t j = 0; j < cells; ++j) {
          const double cell = std::exp(log_density(family, theta, middle(i), middle(j))) / (cells * cells);
          mass += cell;
          rho += 12 * middle(i) * middle(j) * cell;
          tau += 4 * cell * (below[j] + (row + cell / 2) / 2);
          below[j] += row + cell / 2;
          row += cell;
        }
      }
      CHECK(mass == near(1, 1e-4));
      CHECK(theta_from_spearman(family, rho) == near(theta, 0.002));
      CHECK(theta_from_kendall(family, tau) == near(theta, 0.002));
    }
  }
}

TEST_CASE("memory: every family of the paper's form finds a weak decay") {
  const values series = arfima_noise(0.15, 4000, 1);
  for (const copula_family family :
       {copula_family::gaussian, copula_family::frank, copula_family::fgm, copula_family::amh})
    CHECK(std::abs(value_of(fitted(series, {.paper = paper_form{family, copula_estimator::spearman}}).decay) - 0.15) <
          0.04);
}

TEST_CASE("memory: given PPMiss's theta and K1 for arfima_d040.csv, the paper's distance gives its d") {
  const copula_decay measured{{0,        0.488891, 0.410720, 0.354071, 0.330201, 0.303796, 0.260896, 0.237361, 0.209268,
                               0.192311, 0.188190, 0.255051, 0.193748, 0.180427, 0.152620, 0.198484, 0.123797, 0.118563,
                               0.086994, 0.079846, 0.104138, 0.072097, 0.083108, 0.039499, 0.052700},
                              1.383983295};
  CHECK(std::abs(fit_paper_decay(measured, decay_model::arfima).value - 0.3466532545) < 1e-4);
}

}  // namespace
}  // namespace tickfit::testing
