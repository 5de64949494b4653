#include "adapters/journal/warm_start.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace tickfit {
namespace {

/// What one series still needs of one symbol, as its ticks are met newest first.
class demand {
public:
  demand(const series_settings& settings, std::size_t more_samples)
      : settings_(&settings), samples_left_(static_cast<std::int64_t>(2 * settings.window.value_or(0) + more_samples)) {
  }

  void meet(const tick& met) noexcept {
    const timestamp time = met.time;
    if (!settings_->step) {
      --samples_left_;
      return;
    }
    if (settings_->hours && met.kind != tick_kind::daily && !is_open(time)) return;
    const std::int64_t step = time.time_since_epoch() / *settings_->step;
    const std::int64_t steps = std::exchange(last_step_, step) - step;
    // A break gives one sample. So does a wild time, and a late tick none.
    if (steps > 0)
      samples_left_ -= !settings_->by_session() && steps <= static_cast<std::int64_t>(settings_->max_gap) ? steps : 1;
    if (steps < 0 && -steps <= static_cast<std::int64_t>(settings_->max_gap)) last_step_ += steps;
  }

  [[nodiscard]] bool met() const noexcept { return samples_left_ <= 0; }

private:
  bool is_open(timestamp time) {
    constexpr std::chrono::minutes stride{1};  // the calendar is slow to ask
    if (time < asked_ || time > asked_ + 2 * stride)
      session_ = settings_->hours->session_at_or_after(asked_ = time - stride);
    return time >= session_.open && time <= session_.close;
  }

  const series_settings* settings_;
  std::int64_t samples_left_;
  std::int64_t last_step_ = 0;
  timestamp asked_ = latest_time;
  trading_session session_;
};

class demands_by_symbol {
public:
  demands_by_symbol(const engine_settings& settings, const symbol_set* only)
      : settings_(&settings), choice_(settings.chosen_symbols()), only_(only) {}

  /// Whether no earlier tick can be needed.
  [[nodiscard]] bool are_met() {
    return only_ != nullptr &&
           std::ranges::all_of(*only_, [this](const auto& name) { return demands_of(name).empty(); });
  }

  /// Takes the block before those already taken, and returns how many of its ticks are needed.
  std::size_t meet(const journal_record& record) {
    std::vector<std::vector<demand>*> of_place;
    of_place.reserve(record.names->size());
    for (const std::string& name : *record.names) of_place.push_back(&demands_of(name));
    std::size_t needed = 0;
    for (std::size_t i = record.ticks.size(); i-- > 0;) {
      const tick& met = record.ticks[i];
      std::vector<demand>& demands = *of_place[met.symbol];
      if (demands.empty() || !in_range(met.time)) continue;
      ++needed;
      if (!met.has_price()) continue;
      for (demand& each : demands) each.meet(met);
      std::erase_if(demands, std::mem_fn(&demand::met));
    }
    return needed;
  }

private:
  std::vector<demand>& demands_of(const std::string& symbol) {
    const auto [found, is_new] = open_.try_emplace(symbol);
    if (!is_new || (only_ != nullptr && !only_->contains(symbol))) return found->second;
    if (choice_.has_series(symbol)) found->second.emplace_back(settings_->settings_for(symbol), 0);
    for (const composite_settings& each : settings_->composites) {
      if (std::ranges::count(each.legs, symbol) > 0)
        found->second.emplace_back(each.settings, each.kind == composite::hedged_spread ? each.hedge_window : 0);
    }
    const bool is_only_benchmark = found->second.empty() && choice_.uses(symbol);
    if (is_only_benchmark) found->second.emplace_back(settings_->defaults, 0);
    return found->second;
  }

  const engine_settings* settings_;
  symbol_choice choice_;
  const symbol_set* only_;
  std::unordered_map<std::string, std::vector<demand>> open_;
};

}  // namespace

std::optional<block_place> find_warm_start(const journal_past& past, const engine_settings& settings,
                                           const symbol_set* only) {
  demands_by_symbol demands(settings, only);
  std::optional<block_place> start;
  journal_record record;
  for (std::vector<std::uint64_t> segments = list_segments(past.folder); !segments.empty(); segments.pop_back()) {
    block_reader reader(past.folder, {segments.back(), 0}, std::min(past.until, {segments.back(), UINT64_MAX}));
    std::vector<located_block> blocks;
    while (const auto block = reader.next()) {
      if (block->header.ticks > 0) blocks.push_back(*block);
    }
    for (; !blocks.empty(); blocks.pop_back()) {
      past.meanwhile();
      if (!reader.load(blocks.back(), record) || demands.meet(record) == 0) continue;
      start = blocks.back().place;
      if (demands.are_met()) return start;
    }
  }
  return start;
}

}  // namespace tickfit
