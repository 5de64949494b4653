#pragma once
#include "tickfit/engine/engine.hpp"

#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace tickfit::testing {

inline timestamp at(double seconds) {
  constexpr timestamp start = std::chrono::sys_days{std::chrono::year{2026} / 1 / 1};
  return start + std::chrono::round<duration>(std::chrono::duration<double>(seconds));
}

/// A copy of an estimate, with the sample that it ended on.
struct recorded : outcome {
  std::string series;
  std::uint64_t seq = 0;
  timestamp time;
  timestamp as_of;
  double newest = 0;
  bool after_break = false;
  std::map<std::string, parameter> parameters;
  std::string exact;  ///< every number, to the last bit
};

class recorder final : public estimate_sink {
public:
  void take(const solve_result& solve) override {
    for (const estimate& each : solve.estimates) {
      recorded copy{each,
                    std::string(solve.series),
                    solve.seq,
                    solve.time,
                    solve.as_of,
                    each.ring->newest(),
                    *each.ring->runs(each.ring->head() - 1) == 0,
                    {},
                    {}};
      std::ostringstream exact;
      exact << std::hexfloat << solve.series << each.fit->name << solve.as_of.time_since_epoch().count()
            << name(each.status) << each.n;
      for (std::size_t i = 0; i < each.parameters.size(); ++i) {
        const parameter& number = copy.parameters[each.declared[i].name] = each.parameters[i];
        if (number)
          exact << i << ' ' << number->value << number->se.value_or(0) << number->low.value_or(0)
                << number->high.value_or(0);
      }
      copy.exact = exact.str();
      estimates.push_back(std::move(copy));
    }
  }

  std::vector<recorded> estimates;
};

/// Ticks of the symbol 0, `spacing` seconds apart.
inline std::vector<tick> ticks_of(std::span<const double> prices, double spacing = 1) {
  std::vector<tick> ticks;
  for (const double price : prices) ticks.push_back({at(spacing * static_cast<double>(ticks.size())), price, 0});
  return ticks;
}

struct run_result {
  std::vector<recorded> estimates;
  tick_counts counts;
};

/// Runs ticks of the symbols A, B and C, numbered so, to the end.
inline run_result run(const engine_settings& settings, std::span<const tick> ticks) {
  recorder sink;
  engine estimator(settings, sink);
  for (tick each : ticks) {
    each.symbol = estimator.symbol(std::string(1, static_cast<char>('A' + each.symbol)));
    estimator.push(each);
  }
  estimator.finish();
  return {sink.estimates, estimator.counts()};
}

/// Settings under which every sample gives one estimate, to show what was sampled.
inline engine_settings every_sample() {
  engine_settings settings;
  settings.defaults.fits = {"density"};
  settings.defaults.every = 1;
  return settings;
}

}  // namespace tickfit::testing
