#include "adapters/backtest/backtest.hpp"

#include "adapters/backtest/closing_tally.hpp"
#include "adapters/backtest/memory_need.hpp"
#include "adapters/output/messages.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"
#include "tickfit/core/glob.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>
#include <set>

namespace tickfit {
namespace {

/// The patterns of --symbols and of [series] tables that no symbol has matched so far.
class unmatched_patterns {
public:
  explicit unmatched_patterns(const engine_settings& settings) {
    for (const std::string& each : settings.symbols) {
      if (each != "*") left_.push_back({each, "--symbols " + printable(each)});
    }
    for (const symbol_rule& rule : settings.rules)
      left_.push_back({rule.pattern, fmt::format("[series.{}]", printable(rule.pattern))});
  }

  void see(const name_list& names) {
    if (left_.empty() || names == seen_) return;
    for (std::size_t id = 0; id < names->size(); ++id) {
      const std::string& name = (*names)[id];
      if (name.empty() || (seen_ && id < seen_->size() && (*seen_)[id] == name)) continue;
      std::erase_if(left_, [&name](const pattern& each) { return glob_matches(each.glob, name); });
    }
    seen_ = names;
  }

  void add_warning(std::vector<std::string>& lines) const {
    constexpr std::size_t most_named = 20;
    if (left_.empty()) return;
    std::vector<std::string_view> named;
    for (const pattern& each : left_) {
      if (named.size() < most_named) named.emplace_back(each.written);
    }
    lines.push_back(
        fmt::format("no symbol that is read matches {}{}; `inspect` lists the symbols", fmt::join(named, ", "),
                    left_.size() > named.size() ? fmt::format(" and {} more", left_.size() - named.size()) : ""));
  }

private:
  struct pattern {
    std::string glob;
    std::string written;
  };

  std::vector<pattern> left_;
  name_list seen_;
};

/// Refuses a sweep whose series would not fit in memory, before they are made.
class sweep_budget {
public:
  /// This process makes every series, whichever share it works on.
  explicit sweep_budget(std::span<const engine_settings> variants) {
    if (variants.size() < 2) return;
    needs_ = std::vector<memory_need>(variants.begin(), variants.end());
    room_ = memory_for_series();
    require_room();
  }

  void see(const name_list& names) {
    if (needs_.empty() || names == seen_) return;
    seen_ = names;
    const std::size_t before = symbols_.size();
    for (const std::string& name : *names) {
      if (!name.empty() && known_.insert(name).second) symbols_.push_back(name);
    }
    for (const memory_need& each : needs_)
      of_symbols_ += each.with(std::span{symbols_}.subspan(before)) - each.with({});
    if (symbols_.size() > before) require_room();
  }

private:
  void require_room() const {
    std::uint64_t bytes = of_symbols_;
    for (const memory_need& each : needs_) bytes += each.with({});
    if (bytes <= room_) return;
    throw usage_error(fmt::format(
        "a sweep of {} over {} needs {} of memory, and has {}; sweep fewer values, or choose fewer with --symbols",
        counted(needs_.size(), "combination"), counted(symbols_.size(), "symbol"), format_bytes(bytes),
        format_bytes(room_)));
  }

  std::vector<memory_need> needs_;
  std::uint64_t room_ = 0;
  std::uint64_t of_symbols_ = 0;
  std::vector<std::string> symbols_;
  std::set<std::string> known_;
  name_list seen_;
};

/// Stands between the input, the runner and the output, and notes what the summary says.
class bookkeeper final : public event_source, public result_consumer {
public:
  bookkeeper(backtest_input& input, result_consumer& output, std::span<const variant> variants,
             std::span<const engine_settings> settings, bool with_extent)
      : closings(variants), input_(&input), output_(&output), with_extent_(with_extent), budget_(settings),
        unmatched_(settings.front()) {
    const engine_settings& first_variant = settings.front();
    for (const composite_settings& each : first_variant.composites) {
      for (const std::string& leg : each.legs) absent_legs_.emplace_back(leg, each.name);
    }
    for (const std::string& needed : first_variant.chosen_symbols().legs) {
      if (std::ranges::count(absent_legs_, needed, &std::pair<std::string, std::string>::first) == 0)
        absent_legs_.emplace_back(needed, "");
    }
  }

  bool read(event& next) override {
    if (!input_->read(next)) return false;
    if (next.what != event::kind::ticks) return true;
    if (with_extent_) extent.add(next.ticks);
    budget_.see(next.names);
    unmatched_.see(next.names);
    std::erase_if(absent_legs_, [&](const auto& leg) { return std::ranges::count(*next.names, leg.first) > 0; });
    return true;
  }
  [[nodiscard]] std::optional<double> progress() const override { return input_->progress(); }

  void prepare(const solve_result& solve, result& made, std::string& text) const override {
    output_->prepare(solve, made, text);
    if (!made.solve && solve.has(flag::closing)) made.solve = std::make_shared<const solve_record>(solve, false);
  }
  [[nodiscard]] fit_use use_of(const series_info& series, std::size_t place) const override {
    return output_->use_of(series, place);
  }

  void take(const result& made, std::string_view text) override {
    if (made.what == result::kind::solve) estimates += made.series->fits.size();
    if (made.alert && made.alert->on) ++alerts;
    if (made.solve && made.solve->has(flag::closing)) closings.take(made.variant, *made.solve);
    if (made.variant == 0 && made.solve && made.solve->has(flag::closing) && made.solve->has(flag::step_too_fine))
      too_fine_.push_back(made.series->name);
    if (made.variant == 0 && made.alert && made.alert->on && made.alert->kind == alert_kind::possible_split)
      possible_splits_.emplace(made.alert->symbol, made.alert->date);
    output_->take(made, text);
  }
  void end_round(std::optional<double> progress, std::uint64_t ticks) override { output_->end_round(progress, ticks); }
  void while_waiting() override { output_->while_waiting(); }

  /// What the user should know of the first variant's result.
  void add_advice(std::vector<std::string>& lines, bool has_all_series) const {
    std::vector<std::string> explained;
    explained.reserve(absent_legs_.size());
    for (const auto& [leg, series] : absent_legs_) {
      explained.push_back(series);
      const std::string whose =
          series.empty() ? "there is no beta: the benchmark" : printable(series) + " has no samples: its leg";
      lines.push_back(fmt::format("{} {} is not in the input; `inspect` lists what is", whose, printable(leg)));
    }
    unmatched_.add_warning(lines);
    if (estimates == 0 && has_all_series) lines.emplace_back("no series has a sample");
    if (std::string line = closings.without_samples(input_->symbols(), explained); has_all_series && !line.empty())
      lines.push_back(std::move(line));
    add_possible_splits(lines);
    if (too_fine_.empty()) return;
    lines.push_back(
        fmt::format("the step is too fine for {} series, such as {}: few steps have a tick; try a longer --step",
                    with_commas(too_fine_.size()), printable(too_fine_.front())));
  }

  std::uint64_t estimates = 0;
  std::uint64_t alerts = 0;
  closing_tally closings;
  time_extent extent;

private:
  void add_possible_splits(std::vector<std::string>& lines) const {
    constexpr std::size_t most_named = 12;
    std::vector<std::string> named;
    for (const auto& [symbol, date] : possible_splits_) {
      if (named.size() < most_named) named.push_back(fmt::format("{} on {}", printable(symbol), format_date(date)));
    }
    if (named.empty()) return;
    lines.push_back(fmt::format("{}, left in the prices: {}{}; `inspect` lists them for --actions",
                                counted(possible_splits_.size(), "possible split"), fmt::join(named, ", "),
                                possible_splits_.size() > named.size() ? ", ..." : ""));
  }

  backtest_input* input_;
  result_consumer* output_;
  bool with_extent_;
  sweep_budget budget_;
  unmatched_patterns unmatched_;
  std::vector<std::pair<std::string, std::string>> absent_legs_;  // and their series
  std::vector<std::string> too_fine_;
  std::set<std::pair<std::string, std::chrono::sys_days>> possible_splits_;
};

/// Gives a series the same horizon in time in every variant of a sweep.
class sweep_horizon {
public:
  sweep_horizon(const setting_list& config, std::span<const variant> variants) : given_(config.find(keys().horizon)) {
    for (const variant& each : variants) {
      const series_settings& settings = each.settings.defaults;
      if (settings.step) steps_.insert(*settings.step);
      bars_vary_ = bars_vary_ || settings.bars != variants.front().settings.defaults.bars;
    }
    for (const duration step : steps_) {
      const duration::rep factor = step.count() / std::gcd(step.count(), common_step_.count());
      common_step_ *= factor <= longest_common_step / common_step_ ? factor : 1;
    }
  }

  /// Throws a usage_error if --horizon does not suit the series.
  forecast_plan operator()(const series_settings& settings) const {
    constexpr std::size_t on_ticks = 64;
    constexpr std::size_t on_bars = 10;
    const std::size_t usual = settings.bars && !bars_vary_ ? on_bars : on_ticks;
    const std::size_t count = given_ != nullptr ? keys().horizon.read(*given_, settings.step) : usual;
    if (steps_.size() < 2 || !settings.step || !steps_.contains(*settings.step)) return {count};
    const auto in_steps = [](duration length, duration step) {
      return std::max<std::size_t>(1, static_cast<std::size_t>(length / step));
    };
    const std::size_t baseline_step = in_steps(common_step_, *settings.step);
    if (given_ != nullptr && read_duration(given_->value)) return {count, baseline_step};
    // A count is of the shortest step, and is rounded up until every step divides it.
    const std::size_t common_steps = (count - 1) / in_steps(common_step_, *steps_.begin()) + 1;
    return {common_steps * baseline_step, baseline_step};
  }

private:
  static constexpr duration longest_common_step = std::chrono::years{1};

  const setting* given_;
  std::set<duration> steps_;
  duration common_step_{1};  // their least common multiple
  bool bars_vary_ = false;
};

/// Unless the user has asked for some by a rule. Returns whether it did.
bool turn_alerts_off(std::span<engine_settings> variants) {
  std::vector<series_settings*> all;
  for (engine_settings& variant : variants) {
    all.push_back(&variant.defaults);
    for (symbol_rule& each : variant.rules) all.push_back(&each.settings);
    for (composite_settings& each : variant.composites) all.push_back(&each.settings);
  }
  if (std::ranges::any_of(all, [](const series_settings* each) { return !each->alert_rules.empty(); })) return false;
  std::ranges::for_each(all, &series_settings::turn_alerts_off);
  return true;
}

}  // namespace

std::string backtest_summary::in_words() const {
  return fmt::format("{}, {} series, {}{}", counted(ticks, "tick"), with_commas(series), counted(estimates, "estimate"),
                     alerts ? ", " + counted(*alerts, "alert") : "");
}

backtest_summary run_backtest(backtest_input& input, std::span<const variant> variants, result_consumer& output,
                              const backtest_options& options) {
  const sweep_horizon horizon(input.given, variants);
  scoreboard scores(variants.size(), horizon);
  std::vector<engine_settings> settings;
  for (const variant& each : variants) {
    settings.push_back(each.settings);
    if (options.scored) horizon(each.settings.defaults);  // This refuses a bad one before any work is done.
  }
  const bool needs_alerts = options.with_alerts || options.scored || input.repeats_daemon();
  const bool with_alerts = needs_alerts || !turn_alerts_off(settings);
  bookkeeper books(input, output, variants, settings, options.with_extent);
  runner_options running{input.pool.get(), {}, options.scored ? &scores : nullptr, options.share, options.shares};
  running.closing_only = options.closing_only && !options.scored;
  runner engines(settings, books, running);
  if (running.closing_only) engines.set_policy(solve_policy::none);
  engines.run(books);

  const engine& first = engines.first_engine();
  backtest_summary summary{first.counts().ticks,
                           books.closings.series(),
                           books.estimates + engines.skipped().estimates,
                           with_alerts ? std::optional{books.alerts} : std::nullopt,
                           irregular_in_words(input.counts(), first.counts()),
                           options.scored ? scores.records() : std::vector<forecast_records>{},
                           books.closings.all_flat() ? "the price of every series is flat"
                                                     : books.closings.window_fault(),
                           books.extent};
  std::ranges::copy(input.warnings, std::back_inserter(summary.notes));
  if (const std::string empty_span = input.empty_span_in_words(); summary.ticks == 0 && !empty_span.empty()) {
    summary.why_unscored = empty_span;
    summary.notes.push_back(empty_span);
    return summary;
  }
  books.add_advice(summary.notes, options.shares == 1);
  if (options.scored && options.shares == 1 && variants.size() > 1 && !books.closings.window_fault().empty())
    summary.notes.push_back("the sweep is not ranked, since " + books.closings.window_fault());
  return summary;
}

std::vector<engine_settings> all_settings(const backtest_input& input, std::span<const variant> variants) {
  std::vector<engine_settings> all = input.daemon_settings;
  std::ranges::transform(variants, std::back_inserter(all), &variant::settings);
  return all;
}

}  // namespace tickfit
