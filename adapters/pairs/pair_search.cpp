#include "adapters/pairs/pair_search.hpp"

#include "adapters/settings/engine_config.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/pairs/lagged_sums.hpp"

#include <deque>
#include <fmt/format.h>

namespace tickfit {
namespace {

/// Keeps a few jobs for each thread ahead of the one that it waits for.
job_runner runner_on(thread_pool* pool, const std::function<void()>& between_jobs) {
  return [pool, &between_jobs](std::size_t count, const std::function<void(std::size_t)>& job) {
    constexpr std::size_t ahead_per_thread = 8;
    const std::size_t most_ahead = pool != nullptr ? ahead_per_thread * pool->size() : 1;
    std::deque<early_job> begun;
    for (std::size_t next = 0; next < count || !begun.empty(); begun.pop_front()) {
      for (; next < count && begun.size() < most_ahead; ++next) begun.emplace_back(pool, [&job, next] { job(next); });
      begun.front().finish();
      if (between_jobs) between_jobs();
    }
  };
}

trade_terms resolve_terms(const setting_list& config, const series_settings& sampling) {
  const setting cost = config.value(keys().pairs.cost);
  const bool relative = cost.value.ends_with("bp");
  const setting number =
      cost.part(trimmed(std::string_view(cost.value).substr(0, cost.value.size() - (relative ? 2 : 0))));
  const double size = number.number(0, max_magnitude);
  if (size == 0) cost.refuse("must be above 0, since it sets how far apart the levels are");
  return {relative ? size / basis_points : size, relative, sampling.transform == transform::log, sampling.bars};
}

walk_plan resolve_plan(const setting_list& config, const series_settings& sampling) {
  if (sampling.transform != transform::level && sampling.transform != transform::log)
    config.value(keys().transform).refuse("pairs are found in levels or logs");
  if (sampling.window.value_or(min_samples) < min_samples)
    config.value(keys().window).refuse(fmt::format("a pair's test needs at least {} samples", min_samples));
  const setting top = config.value(keys().pairs.top);
  walk_plan plan{.window = sampling.window.value_or(0),
                 .most_picks = top.value == "all" ? SIZE_MAX : top.count(1, UINT32_MAX),
                 .scan = {config.value(keys().pairs.lags).count(0, most_lagged_steps), config.get(keys().pairs.fdr),
                          sampling.bars},
                 .terms = resolve_terms(config, sampling)};
  if (const setting* const period = config.find(keys().pairs.walk_forward)) {
    if (!sampling.window) period->refuse("needs a --window that is shorter than the input");
    plan.period = keys().every.read(*period, sampling.step);
  }
  return plan;
}

/// The input, with settings that a journal's daemon cannot have had, so that its run is not repeated.
std::unique_ptr<backtest_input> open_plain_input(const setting_list& config, std::span<const std::string> paths,
                                                 std::span<data_frame* const> frames) {
  setting_list whole;
  whole.add_flag(keys().window, "all");
  std::unique_ptr<backtest_input> input = open_input(config.with(whole), paths, frames);
  input->given.erase(keys().window);
  if (const setting* const window = config.find(keys().window)) input->given.add(*window);
  return input;
}

std::string sampling_flags(const series_settings& sampling) {
  std::string flags;
  for (const any_key* const key : sampling_keys()) {
    if (key->binding.print) flags += key->binding.print(sampling);
  }
  return flags;
}

}  // namespace

std::vector<const any_key*> sampling_keys() {
  const key_parts::key_table& all = keys();
  return {&all.symbols, &all.step,    &all.window, &all.transform,  &all.dt,   &all.unit,
          &all.bars,    &all.max_gap, &all.hours,  &all.hours_zone, &all.days, &all.holidays};
}

pair_search::pair_search(const setting_list& config, std::span<const std::string> arguments,
                         std::span<data_frame* const> frames, const std::function<void()>& between_jobs) {
  const std::unique_ptr<backtest_input> input = open_plain_input(config, arguments, frames);
  paths = input->paths;
  given = input->given;
  const engine_settings settings = resolve_engine(given, input->traits);
  sampling = settings.defaults;
  plan = resolve_plan(given, sampling);
  description = input->description;
  description.push_back("settings:" + sampling_flags(sampling));

  sampled = sample_universe(*input, settings, plan.period > 0 ? std::nullopt : sampling.window);
  if (!settings.rules.empty() || !settings.composites.empty())
    sampled.notes.emplace_back("a scan samples every symbol alike, and leaves out [series], spreads and groups");
  if (const std::string span = input->empty_span_in_words(); sampled.ticks == 0 && !span.empty())
    throw data_error(span);
  if (sampled.names.size() < 2) {
    throw data_error(fmt::format("a pair needs two series, and {} has samples; `inspect` lists the symbols",
                                 sampled.names.empty() ? "none" : "only " + printable(sampled.names.front())));
  }
  const job_runner run = runner_on(input->pool.get(), between_jobs);
  scan_newest(run);
  if (plan.period > 0) walk = walk_forward(sampled.prices, plan, run);
}

void pair_search::scan_newest(const job_runner& run) {
  const std::size_t rows = sampled.times.size();
  window = {rows - std::min(rows, sampling.window.value_or(max_window)), rows};
  pair_scan scan(sampled.prices, window, plan.scan, run);
  tested = scan.tested();
  under_5_percent = scan.first_stage_under(pair_significance);
  passed = scan.passed();
  ranked = scan.best(plan.most_picks);

  if (scan.late() > 0) {
    sampled.notes.push_back(fmt::format("{} series start within the window, or after a hole; their pairs start there",
                                        with_commas(scan.late())));
  }
  std::vector<std::string_view> names(scan.left_out().size());
  std::ranges::transform(scan.left_out(), names.begin(),
                         [this](std::uint32_t column) -> std::string_view { return sampled.names[column]; });
  if (!names.empty()) {
    sampled.notes.push_back(fmt::format("left out {} series without {} samples in a row up to the window's end: {}",
                                        with_commas(names.size()), min_samples,
                                        printable(fmt::format("{}", fmt::join(names, ", ")))));
  }
  if (sampling.step && !sampling.by_session() && names.size() + scan.late() > 0)
    sampled.notes.emplace_back("if that is for thin trading, give --hours, a longer --step or a longer --max-gap");
  const std::size_t series = sampled.names.size() - names.size();
  if (const std::size_t untested = series * (series - 1) / 2 - tested; untested > 0) {
    sampled.notes.push_back(
        fmt::format("left out {} with a constant leg, or legs in exact proportion", counted(untested, "pair")));
  }
}

}  // namespace tickfit
