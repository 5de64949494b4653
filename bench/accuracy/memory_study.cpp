#include "bench/accuracy/page.hpp"
#include "tickfit/simulate/diffusions.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <functional>
#include <numbers>
#include <numeric>

namespace tickfit::study {
namespace {

using memory_values = std::vector<double>;
using source = std::function<memory_values(std::size_t count, std::uint64_t seed)>;

/// Seeds for draws that must not repeat those of the path.
std::mt19937_64 other_random(std::uint64_t seed) {
  return std::mt19937_64(~seed);
}

source arfima(double d) {
  return [d](std::size_t count, std::uint64_t seed) { return arfima_noise(d, count, seed); };
}

/// A function of each value of unit-variance ARFIMA, and of a random generator.
template <class Change> source changed(double d, Change change) {
  return [=](std::size_t count, std::uint64_t seed) {
    const double deviation = std::sqrt(std::tgamma(1 - 2 * d)) / std::tgamma(1 - d);
    std::mt19937_64 random = other_random(seed);
    memory_values series = arfima_noise(d, count, seed);
    for (double& value : series) value = change(value / deviation, random);
    return series;
  };
}

/// ARFIMA's moving average, cut at 3,000 terms, of shocks from `law`.
template <class Law> source linear(double d, Law law) {
  return [=](std::size_t count, std::uint64_t seed) {
    constexpr std::size_t terms = 3000;
    std::mt19937_64 random(seed);
    memory_values shocks(count + terms);
    std::ranges::generate(shocks, [&, draw = law]() mutable { return draw(random); });
    memory_values series(count);
    double weight = 1;
    for (std::size_t j = 0; j < terms; ++j) {
      for (std::size_t i = 0; i < count; ++i) series[i] += weight * shocks[terms + i - j];
      weight *= (static_cast<double>(j) + d) / static_cast<double>(j + 1);
    }
    return series;
  };
}

source arma(double ar, double ma, double d = 0) {
  return [=](std::size_t count, std::uint64_t seed) {
    constexpr std::ptrdiff_t run_in = 500;
    const memory_values shocks = arfima_noise(d, count + run_in, seed);
    memory_values series(shocks.size());
    for (std::size_t i = 1; i < series.size(); ++i) series[i] = ar * series[i - 1] + shocks[i] + ma * shocks[i - 1];
    return memory_values(series.begin() + run_in, series.end());
  };
}

double volatile_return(double volatility, std::mt19937_64& random) {
  return std::exp(0.6 * volatility) * std::normal_distribution<double>{}(random);
}

/// Absolute returns whose log volatility is an AR(1) with a half-life of 300 steps and the deviation 0.5.
memory_values under_changing_volatility(std::size_t count, std::uint64_t seed) {
  const double kappa = std::numbers::ln2 / 300;
  memory_values series = draw(ou_path({kappa, 0, 0.5 * std::sqrt(2 * kappa)}, 1, seed), count).front();
  std::mt19937_64 random = other_random(seed);
  for (double& value : series) value = std::exp(value) * std::abs(std::normal_distribution<double>{}(random));
  return series;
}

/// Absolute returns of each second after an open that is three times as volatile as midday.
memory_values after_the_open(std::size_t count, std::uint64_t seed) {
  memory_values series = arfima_noise(0, count, seed);
  for (std::size_t i = 0; i < count; ++i)
    series[i] = std::abs(series[i]) * (1 + 2 * std::exp(-static_cast<double>(i) / 1950));
  return series;
}

struct memory_setting {
  std::string name;
  source draw;
  double truth = 0;
  std::size_t n = 1000;
  std::string model = "arfima";
  std::string parameter = "d";
};

std::string errors(const tally& of) {
  return fmt::format("{:+.3f} ({:.3f})", of.bias(), of.rmse());
}

void accuracy_row(page& out, const memory_setting& each) {
  const std::uint64_t runs = each.n > 1000 ? 250 : 500;
  tally ours(each.truth);
  tally paper(each.truth);
  double flagged = 0;
  for (std::uint64_t seed = 0; seed < runs; ++seed) {
    const path series{each.draw(each.n, seed)};
    fit_settings settings{.fit = "memory", .options = {{"memory.model", each.model}}};
    const fitted estimate = run_engine(series, settings);
    ours.add(estimate, each.parameter);
    flagged += estimate.flags.has(flag::non_gaussian) || estimate.flags.has(flag::noisy) ? 1 : 0;
    settings.options.insert({{"memory.method", "paper"}, {"memory.estimator", "spearman"}});
    if (seed < runs / 5) paper.add(run_engine(series, settings), each.parameter);
  }
  out.row(
      {each.name, errors(ours), percent(ours.coverage()), percent(flagged / static_cast<double>(runs)), errors(paper)});
}

void study_accuracy(page& out) {
  out.text(
      "Bias, with the RMSE in brackets, at n = 1,000 over 500 runs (250 for longer windows). *Flagged* is the share "
      "with `non_gaussian`\nor `noisy`. `paper` is the Gaussian family by Spearman's rho, on a fifth of the runs; "
      "the rows from exp to the t(3) shocks\ndeny it the unit innovations that it assumes.");
  out.header({"", "default", "coverage", "flagged", "`paper`"});
  for (const double d : {-0.3, 0.0, 0.1, 0.2, 0.3, 0.4}) accuracy_row(out, {fmt::format("d = {}", d), arfima(d), d});
  const auto outliers = [](double x, auto& random) {
    return x + (random() % 100 != 0 ? 0 : (random() % 2 == 0 ? 10 : -10));
  };
  const auto magnitude = [](double x, auto& random) { return std::abs(volatile_return(x, random)); };
  const auto fgn = [](std::size_t count, std::uint64_t seed) { return fractional_noise(0.7, count, seed); };
  const std::vector<memory_setting> settings{
      {"d = 0.3, exp", changed(0.3, [](double x, auto&) { return std::exp(x); }), 0.3},
      {"d = 0.3, rounded to 1σ", changed(0.3, [](double x, auto&) { return std::round(x); }), 0.3},
      {"d = 0.3, signs with 80% zeros",
       changed(0.3, [](double x, auto&) { return std::abs(x) < 1.2816 ? 0 : std::copysign(1.0, x); }), 0.3},
      {"d = 0.3, 1% outliers of ±10σ", changed(0.3, outliers), 0.3},
      {"d = 0.3, linear, t(3) shocks", linear(0.3, std::student_t_distribution<double>(3)), 0.3},
      {"d = 0.3, linear, exponential shocks", linear(0.3, std::exponential_distribution<double>()), 0.3},
      {"d = 0.4, absolute returns", changed(0.4, magnitude), 0.4},
      {"d = 0.4, absolute returns, n = 4,096", changed(0.4, magnitude), 0.4, 4096},
      {"d = 0.3 with AR 0.3, n = 4,096", arma(0.3, 0, 0.3), 0.3, 4096},
      {"d = 0, absolute returns under stochastic volatility, n = 3,600", under_changing_volatility, 0, 3600},
      {"d = 0, absolute returns of the opening hour, n = 3,600", after_the_open, 0, 3600},
      {"`fgn`, H = 0.7", fgn, 0.7, 1000, "fgn", "hurst"},
      {"`ar1`, 0.9", arma(0.9, 0), 0.9, 1000, "ar1", "phi"},
      {"`ma1`, 0.5", arma(0, 0.5), 0.5, 1000, "ma1", "theta"},
  };
  for (const memory_setting& each : settings) accuracy_row(out, each);
}

void study_verdicts(page& out) {
  constexpr std::uint64_t runs = 100;
  out.text("The share called `long`, and in brackets `nonstationary`, over 100 runs.");
  out.header({"", "n = 1,000", "n = 4,096"});
  const std::vector<memory_setting> settings{
      {"white noise", arfima(0)},
      {"AR(1) 0.2", arma(0.2, 0)},
      {"AR(1) 0.5", arma(0.5, 0)},
      {"AR(1) 0.9", arma(0.9, 0)},
      {"ARMA(1,1) 0.8, −0.5", arma(0.8, -0.5)},
      {"returns whose volatility has d = 0.4", changed(0.4, volatile_return)},
      {"random walk", arma(1, 0)},
      {"random walk under bounce", arma(1, -0.7)},
      {"d = 0.1", arfima(0.1)},
      {"d = 0.2", arfima(0.2)},
      {"d = 0.4", arfima(0.4)},
      {"d = 0.6, like a log volatility", arma(1, 0, -0.4)},
      {"absolute returns under stochastic volatility", under_changing_volatility},
      {"absolute returns after the open", after_the_open},
  };
  for (const memory_setting& each : settings) {
    std::vector<std::string> cells{each.name};
    cells.reserve(3);
    for (const std::size_t n : {1000U, 4096U}) {
      std::map<verdict, double> shares;
      for (std::uint64_t seed = 0; seed < runs; ++seed)
        shares[run_engine({each.draw(n, seed)}, {.fit = "memory"}).verdict] += 1.0 / runs;
      cells.push_back(
          fmt::format("{} ({})", percent(shares[verdict::long_memory]), percent(shares[verdict::nonstationary])));
    }
    out.row(cells);
  }
}

}  // namespace

void study_memory(page& out) {
  out.text("## `memory`");
  study_accuracy(out);
  study_verdicts(out);
}

}  // namespace tickfit::study
