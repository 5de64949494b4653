#pragma once
#include "tickfit/engine/engine.hpp"

#include <span>
#include <string>
#include <vector>

namespace tickfit {

/// Feeds an engine with ticks whose symbols someone else has numbered.
class symbol_bridge {
public:
  explicit symbol_bridge(engine& target) : engine_(&target) {}

  /// The ticks' symbols are places in `names`, and are renumbered in place. The engine hears of a symbol
  /// only with its first tick, so one that appears in malformed records alone makes no series.
  void push(std::span<tick> ticks, std::span<const std::string> names) {
    if (engine_ids_.size() < names.size()) engine_ids_.resize(names.size(), no_symbol);
    for (tick& each : ticks) {
      if (each.symbol >= engine_ids_.size()) continue;
      symbol_id& id = engine_ids_[each.symbol];
      if (id == no_symbol) [[unlikely]]
        id = engine_->symbol(names[each.symbol]);
      each.symbol = id;
    }
    engine_->push(ticks);
  }

  /// Call it when either side's numbers have changed.
  void forget() noexcept { engine_ids_.clear(); }

  [[nodiscard]] bool has_ticked(std::size_t place) const noexcept {
    return place < engine_ids_.size() && engine_ids_[place] != no_symbol;
  }

private:
  engine* engine_;
  std::vector<symbol_id> engine_ids_;
};

}  // namespace tickfit
