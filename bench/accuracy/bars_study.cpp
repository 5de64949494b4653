#include "bench/accuracy/page.hpp"

#include <cmath>
#include <random>

namespace tickfit::study {
namespace {

enum class bar_shocks : std::uint8_t { normal, student, garch, flipped };

/// An autoregression that has run long enough to forget its start. `flipped` shocks are one path's, with fresh signs.
path draw_bars(bar_shocks kind, double kappa, std::size_t count, std::uint64_t seed) {
  constexpr std::size_t run_in = 2000;
  constexpr std::uint64_t flips_per_path = 100;
  std::mt19937_64 sizes(kind == bar_shocks::flipped ? seed / flips_per_path : seed);
  std::mt19937_64 signs(~seed);
  std::normal_distribution<double> normal;
  std::student_t_distribution<double> student(4);
  const double persistence = std::exp(-kappa);
  double variance = 1;
  double level = 0;
  std::vector<double> bars(run_in + count);
  for (double& bar : bars) {
    const bool is_heavy = kind == bar_shocks::student || kind == bar_shocks::flipped;
    double shock = is_heavy ? student(sizes) / std::numbers::sqrt2 : normal(sizes);
    if (kind == bar_shocks::garch || kind == bar_shocks::flipped) {
      shock *= std::sqrt(variance);
      variance = 0.02 + 0.88 * variance + 0.1 * shock * shock;
    }
    if (kind == bar_shocks::flipped && (signs() & 1U) != 0) shock = -shock;
    bar = level = persistence * level + shock;
  }
  return {{bars.begin() + run_in, bars.end()}};
}

}  // namespace

void study_bars(page& out) {
  constexpr std::uint64_t runs = 2000;
  constexpr auto kinds =
      std::to_array<std::pair<const char*, bar_shocks>>({{"normal", bar_shocks::normal},
                                                         {"t(4)", bar_shocks::student},
                                                         {"GARCH", bar_shocks::garch},
                                                         {"GARCH-t, signs flipped", bar_shocks::flipped}});
  out.text("## `ou` on bars");
  out.text("The coverage of kappa's interval in short windows, over 2,000 runs.");
  out.header({"steps", "bars", "kappa 0.002", "0.02", "0.1", "0.7"});
  for (const auto& [name, kind] : std::span{kinds}.first(3)) {
    for (const std::size_t window : {60U, 120U, 250U}) {
      std::vector<std::string> cells{name, std::to_string(window)};
      cells.reserve(6);
      for (const double kappa : {0.002, 0.02, 0.1, 0.7}) {
        tally found(kappa);
        for (std::uint64_t seed = 0; seed < runs; ++seed)
          found.add(run_engine(draw_bars(kind, kappa, window, seed), {.fit = "ou"}), "kappa");
        cells.push_back(percent(found.coverage()));
      }
      out.row(cells);
    }
  }
  out.text("The share of random walks called reverting. The last row gives each of 20 paths 100 sets of random signs.");
  out.header({"steps", "250 bars", "1,000 bars"});
  for (const auto& [name, kind] : kinds) {
    const auto false_verdicts = [shocks = kind](std::size_t window) {
      double count = 0;
      for (std::uint64_t seed = 0; seed < runs; ++seed)
        count += run_engine(draw_bars(shocks, 0, window, seed), {.fit = "ou"}).verdict == verdict::reverting ? 1 : 0;
      return percent(count / runs);
    };
    out.row({name, false_verdicts(250), false_verdicts(1000)});
  }
}

}  // namespace tickfit::study
