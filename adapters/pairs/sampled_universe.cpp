#include "adapters/pairs/sampled_universe.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"
#include "tickfit/engine/engine.hpp"

#include <deque>
#include <fmt/format.h>
#include <map>
#include <set>

namespace tickfit {
namespace {

struct timed_sample {
  timestamp time;
  double value;
  bool after_break;
};

struct symbol_samples {
  std::deque<timed_sample> kept;
  std::uint64_t dropped = 0;
};

void require_room(std::size_t cells) {
  if (cells <= most_scanned_cells) return;
  throw data_error(fmt::format("pairs holds at most {} samples; give a longer --step, fewer --symbols, or --from",
                               with_commas(most_scanned_cells)));
}

/// Keeps the newest samples of each symbol, in the engine's place.
class sample_keeper final : public estimate_sink {
public:
  explicit sample_keeper(std::size_t most_each) : most_each_(most_each) {}

  bool keeps(const series_info& of, timestamp time, std::span<const double> sample, sample_marks marks) override {
    symbol_samples& samples = samples_of(of);
    samples.kept.push_back({time, sample.front(), marks.after_break});
    if (samples.kept.size() > most_each_) {
      samples.kept.pop_front();
      ++samples.dropped;
    } else {
      require_room(++count_);
    }
    return true;
  }
  void restated(const series_info& of, std::size_t /*coordinate*/, const linear_map& change, std::uint64_t first,
                std::uint64_t end) override {
    symbol_samples& samples = samples_of(of);
    for (std::uint64_t number = samples.dropped; timed_sample & each : samples.kept) {
      if (number >= first && number < end) each.value = change(each.value);
      ++number;
    }
  }
  void take(const solve_result& /*result*/) override {}
  void alerted(const alert& change) override {
    if (change.on && change.kind == alert_kind::possible_split) possible_splits.emplace(change.symbol);
  }

  std::map<std::string, symbol_samples> by_name;
  std::set<std::string> possible_splits;

private:
  symbol_samples& samples_of(const series_info& of) {
    if (of.index >= by_index_.size()) by_index_.resize(of.index + 1);
    if (by_index_[of.index] == nullptr) {
      symbol_samples& samples = by_name[of.name];
      count_ -= samples.kept.size();  // A symbol that was retired starts afresh.
      samples = {};
      by_index_[of.index] = &samples;
    }
    return *by_index_[of.index];
  }

  std::size_t most_each_;
  std::size_t count_ = 0;
  std::vector<symbol_samples*> by_index_;
};

std::optional<timestamp> newest_tick(engine& sampler) {
  timestamp newest = timestamp::min();
  for (symbol_id id = 0; id < sampler.symbols().names().size(); ++id)
    newest = std::max(newest, sampler.clock_of(id).newest);
  return in_range(newest) ? std::optional{newest} : std::nullopt;
}

std::vector<timestamp> all_times(const std::map<std::string, symbol_samples>& symbols) {
  std::vector<timestamp> times;
  std::vector<timestamp> own;
  std::vector<timestamp> joined;
  for (const auto& [name, samples] : symbols) {
    own.resize(samples.kept.size());
    std::ranges::transform(samples.kept, own.begin(), &timed_sample::time);
    if (!std::ranges::is_sorted(own)) std::ranges::sort(own);
    own.erase(std::ranges::unique(own).begin(), own.end());
    joined.clear();
    std::ranges::set_union(times, own, std::back_inserter(joined));
    times.swap(joined);
    require_room(times.size() * symbols.size());
  }
  return times;
}

universe::column on_rows(const std::deque<timed_sample>& samples, std::span<const timestamp> times,
                         std::size_t most_carried) {
  universe::column column{std::vector<double>(times.size(), NAN), std::vector<bool>(times.size())};
  for (std::size_t row = 0; const timed_sample& each : samples) {
    if (row == times.size() || times[row] != each.time)
      row = static_cast<std::size_t>(std::ranges::lower_bound(times, each.time) - times.begin());
    column.values[row] = each.value;
    column.breaks[row++] = each.after_break;
  }
  double last = NAN;
  for (std::size_t missing = 0; double& value : column.values) {
    if (!std::isnan(value)) {
      last = value;
      missing = 0;
    } else if (++missing <= most_carried) {
      value = last;
    }
  }
  return column;
}

}  // namespace

sampled_universe sample_universe(backtest_input& input, engine_settings settings,
                                 std::optional<std::size_t> newest_rows) {
  constexpr std::size_t usually_carried = 5;
  series_settings& sampling = settings.defaults;
  const bool on_clock = sampling.step && !sampling.by_session();
  const std::size_t most_carried = on_clock ? std::max(usually_carried, sampling.max_gap) : usually_carried;
  // Without a step, several samples may share a row.
  sample_keeper keeper(newest_rows && sampling.step ? *newest_rows + most_carried + 1 : SIZE_MAX);
  sampling.window.reset();
  sampling.fits = {"ou"};  // It is given no samples.
  sampling.turn_alerts_off();
  settings.rules.clear();
  settings.composites.clear();

  engine sampler(std::move(settings), keeper);
  for (event next; input.read(next);) {
    sampler.apply(next);
    if (sampler.series_count() <= most_scanned_series) continue;
    throw data_error(fmt::format("pairs scans at most {} series, and the input has more; choose some with --symbols",
                                 with_commas(most_scanned_series)));
  }
  sampler.finish(on_clock ? newest_tick(sampler) : std::nullopt);

  sampled_universe sampled{.prices = {},
                           .names = {},
                           .times = all_times(keeper.by_name),
                           .notes = irregular_in_words(input.counts(), sampler.counts()),
                           .ticks = sampler.counts().ticks};
  sampled.names.reserve(keeper.by_name.size());
  sampled.prices.columns.reserve(keeper.by_name.size());
  for (auto& [name, samples] : keeper.by_name) {
    sampled.names.push_back(name);
    sampled.prices.columns.push_back(on_rows(samples.kept, sampled.times, most_carried));
    samples = {};
  }
  std::ranges::copy(input.warnings, std::back_inserter(sampled.notes));
  if (!keeper.possible_splits.empty()) {
    sampled.notes.push_back(
        fmt::format("possible splits are left in the prices of {}; `inspect` lists them for --actions",
                    printable(fmt::format("{}", fmt::join(keeper.possible_splits, ", ")))));
  }
  return sampled;
}

}  // namespace tickfit
