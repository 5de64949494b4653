#include "daemon/latency/tick_stream.hpp"

#include "adapters/text/errors.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

/// What one series still needs from one symbol. Carried samples are not counted, so it errs on the full side.
struct window_need {
  std::optional<duration> step;
  std::size_t samples;
  std::int64_t last_step = INT64_MIN;

  /// True if this tick completes the window.
  bool completed_by(timestamp time) noexcept {
    if (samples == 0) return false;
    if (step) {
      const std::int64_t this_step = time.time_since_epoch() / *step;
      if (std::exchange(last_step, this_step) == this_step) return false;
    }
    return --samples == 0;
  }
};

std::vector<window_need> needs_of(const engine_settings& settings, const std::string& symbol) {
  constexpr std::size_t spare = 4;  // for the open sample, and for transforms that take differences
  std::vector<window_need> needs;
  const auto add = [&needs](const series_settings& series, std::size_t lead_in) {
    needs.push_back({series.step, series.window.value_or(0) + lead_in + spare});
  };
  if (symbol_choice{settings.symbols, {}}.has_series(symbol)) add(settings.settings_for(symbol), 0);
  for (const composite_settings& each : settings.composites) {
    if (std::ranges::count(each.legs, symbol) > 0)
      add(each.settings, each.kind == composite::hedged_spread ? each.hedge_window : 0);
  }
  return needs;
}

}  // namespace

std::vector<tick> tick_stream::take(std::size_t count) {
  std::vector<tick> ticks(count);
  for (tick& each : ticks) {
    duration wait{};
    each = next(wait);
    wait = std::max(wait, 1ns);
    if (now_ >= latest_time - wait) throw data_error("the load's times have run past the year 2250; send fewer ticks");
    each.time = now_ += wait;
  }
  return ticks;
}

void tick_stream::skip_past(timestamp time) {
  constexpr std::chrono::weeks margin{1};  // a series' last tick is later than its last estimate
  if (time >= now_) now_ += std::chrono::ceil<std::chrono::weeks>(time - now_) + margin;
}

bool tick_stream::fill_windows(const engine_settings& settings,
                               const std::function<void(std::span<const tick>)>& send) {
  constexpr std::size_t block = 1024;
  std::vector<std::vector<window_need>> needs;
  needs.reserve(symbols_.size());
  std::size_t unfilled = 0;
  duration finest_step = longest_step;
  for (const std::string& symbol : symbols_) {
    unfilled += needs.emplace_back(needs_of(settings, symbol)).size();
    for (const window_need& need : needs.back()) finest_step = std::min(finest_step, need.step.value_or(0ns));
  }
  thin_out(finest_step);
  for (std::size_t sent = 0; unfilled > 0 && sent < most_fill_ticks; sent += block) {
    const std::vector<tick> ticks = take(block);
    for (const tick& each : ticks) {
      for (window_need& need : needs[each.symbol]) unfilled -= need.completed_by(each.time) ? 1U : 0U;
    }
    send(ticks);
  }
  thin_out(0ns);
  return unfilled == 0;
}

simulated_stream::simulated_stream(std::vector<std::string> symbols, duration spacing)
    : spacing_(spacing), deviations_(symbols.size()) {
  if (symbols.empty()) throw usage_error("no series takes the simulated symbols SIM1, SIM2, ...; widen --symbols");
  symbols_ = std::move(symbols);
  thin_out(0ns);
}

void simulated_stream::thin_out(duration step) {
  constexpr double kappa_per_second = 0.01;
  constexpr double stationary_deviation = 0.35;
  const duration spacing = std::max(step, spacing_);
  wait_ = spacing / std::ssize(symbols_);
  decay_ = std::exp(-kappa_per_second * std::chrono::duration<double>(spacing).count());
  noise_ = stationary_deviation * std::sqrt(1 - decay_ * decay_);
}

tick simulated_stream::next(duration& wait) {
  constexpr double mean = 100;
  constexpr double price_steps_per_unit = 1e5;
  const symbol_id symbol = turn_;
  if (++turn_ == deviations_.size()) turn_ = 0;
  double& deviation = deviations_[symbol];
  deviation = decay_ * deviation + noise_ * normal_(random_);
  wait = wait_;
  return {{}, std::rint((mean + deviation) * price_steps_per_unit) / price_steps_per_unit, symbol};
}

recorded_stream::recorded_stream(file_set& files) {
  for (std::vector<tick> block; ticks_.size() < most_ticks && files.read(block);)
    std::ranges::copy_if(block, std::back_inserter(ticks_),
                         [](const tick& one) { return one.symbol < unwanted_symbol && one.has_price(); });
  if (ticks_.empty()) throw data_error("the files hold no ticks that a series uses");
  std::ranges::stable_sort(ticks_, {}, &tick::time);
  std::vector<symbol_id> renumbered(files.symbols().size(), no_symbol);  // to leave out symbols with no tick
  for (tick& each : ticks_) {
    symbol_id& id = renumbered[each.symbol];
    if (id == no_symbol) {
      id = static_cast<symbol_id>(symbols_.size());
      symbols_.push_back(files.symbols()[each.symbol]);
    }
    each.symbol = id;
    each.kind = tick_kind::price;  // A lap moves a day's close off its date.
  }
  for (std::size_t i = 1; i < ticks_.size(); ++i) ticks_[i].time = std::max(ticks_[i].time, ticks_[i - 1].time + 1ns);
  wait_between_laps_ = ticks_.back().time.time_since_epoch() / std::ssize(ticks_) -
                       ticks_.front().time.time_since_epoch() / std::ssize(ticks_);
  now_ = ticks_.front().time - wait_between_laps_;
}

tick recorded_stream::next(duration& wait) {
  const tick one = ticks_[place_];
  wait = place_ == 0 ? wait_between_laps_ : one.time - ticks_[place_ - 1].time;
  if (++place_ == ticks_.size()) place_ = 0;
  return one;
}

duration spacing_for_solves(const engine_settings& settings, std::span<const std::string> symbols, double ticks_each,
                            duration usual) {
  constexpr double solves_wanted = 3;
  duration least = duration::max();
  for (const std::string& symbol : symbols) {
    const series_settings& series = settings.settings_for(symbol);
    if (!series.step) return usual;
    const std::chrono::duration<double> for_one_solve = *series.step / ticks_each * static_cast<double>(series.every);
    if (for_one_solve < usual) return usual;
    const auto wanted = std::min<std::chrono::duration<double>>(solves_wanted * for_one_solve, *series.step);
    least = std::min(least, std::chrono::round<duration>(wanted));
  }
  return symbols.empty() ? usual : std::max(least, usual);
}

std::vector<std::string> symbols_to_simulate(const engine_settings& settings, std::size_t count) {
  const symbol_choice choice = settings.chosen_symbols();
  std::vector<std::string> symbols;
  std::set<std::string> seen;
  const auto add = [&](const std::string& name) {
    if (name.find_first_of("*?") == std::string::npos && choice.uses(name) && seen.insert(name).second)
      symbols.push_back(name);
  };
  std::ranges::for_each(settings.symbols, add);
  std::ranges::for_each(settings.rules, add, &symbol_rule::pattern);
  std::ranges::for_each(choice.legs, add);
  for (std::size_t number = 1; number <= count && symbols.size() < count; ++number) add("SIM" + std::to_string(number));
  return symbols;
}

}  // namespace tickfit
