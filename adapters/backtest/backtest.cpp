#include "adapters/backtest/backtest.hpp"

#include "adapters/backtest/engine_run.hpp"
#include "adapters/backtest/thread_team.hpp"
#include "adapters/input/input_counts.hpp"
#include "adapters/input/read_ahead.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/core.h>

namespace tickfit {
namespace {

/// A variant keeps its series in the cache for a whole round, and threads meet less often.
constexpr std::size_t events_per_sweep_round = 8;

backtest_summary summarise(const backtest_input& input, const std::deque<engine_run>& runs) {
  const engine_run& first = runs.front();
  backtest_summary summary{first.counts().ticks, first.series_count(), 0, 0,
                           irregular_in_words(input.counts(), first.counts())};
  for (const engine_run& run : runs) {
    summary.estimates += run.estimates();
    summary.alerts += run.alerts();
  }
  std::ranges::copy(first.advice(), std::back_inserter(summary.notes));
  return summary;
}

}  // namespace

std::string backtest_summary::in_words() const {
  return fmt::format("{}, {} series, {}, {}", counted(ticks, "tick"), with_commas(series),
                     counted(estimates, "estimate"), counted(alerts, "alert"));
}

backtest_summary run_backtest(backtest_input& input, std::span<const variant> variants,
                              const backtest_outputs& outputs) {
  std::deque<engine_run> runs;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    std::vector<estimate_sink*> sinks = outputs.sinks[i];
    if (outputs.scores != nullptr) sinks.push_back(&outputs.scores->sink(i));
    runs.emplace_back(variants[i].settings, std::move(sinks), outputs.shares.empty() ? nullptr : outputs.shares[i]);
  }
  thread_team team(std::min(resolve_threads(input.given, std::thread::hardware_concurrency()), variants.size()));
  read_ahead reader(input);
  std::vector<input_event> events(variants.size() > 1 ? events_per_sweep_round : 1);
  for (bool ends = false; !ends;) {
    std::size_t count = 0;
    while (count < events.size() && reader.next(events[count])) ++count;
    ends = count < events.size();
    team.run(runs.size(), [&](std::size_t variant) {
      try {
        for (const input_event& event : std::span{events}.first(count)) runs[variant].feed(event);
        if (ends) runs[variant].finish();
      } catch (...) {
        outputs.after_turn(variant);
        throw;
      }
      outputs.after_turn(variant);
    });
    if (outputs.scores != nullptr) outputs.scores->settle();
    outputs.after_round(ends ? 1.0 : events.back().progress, runs.front().counts().ticks);
  }
  return summarise(input, runs);
}

std::vector<engine_settings> all_settings(const backtest_input& input, std::span<const variant> variants) {
  std::vector<engine_settings> all = input.daemon_settings;
  std::ranges::transform(variants, std::back_inserter(all), &variant::settings);
  return all;
}

}  // namespace tickfit
