#pragma once
#include "tickfit/engine/engine.hpp"

#include <array>
#include <span>
#include <string>
#include <vector>

namespace tickfit {

/// Feeds an engine with ticks whose symbols someone else has numbered.
class symbol_bridge {
public:
  explicit symbol_bridge(engine& target) : engine_(&target) {}

  /// The ticks' symbols are places in `names`. The engine hears of a symbol only with its first tick, so
  /// one that appears in malformed records alone makes no series.
  void push(std::span<const tick> ticks, std::span<const std::string> names) {
    if (engine_ids_.size() < names.size()) engine_ids_.resize(names.size(), no_symbol);
    if (alike_ == engine_ids_.size()) {
      engine_->push(ticks);
      return;
    }
    while (!ticks.empty()) {
      const std::size_t count = std::min(ticks.size(), renumbered_.size());
      for (std::size_t i = 0; i < count; ++i) {
        tick& each = renumbered_[i] = ticks[i];
        if (each.symbol >= engine_ids_.size()) continue;
        symbol_id& id = engine_ids_[each.symbol];
        if (id == no_symbol) [[unlikely]] {
          id = engine_->symbol(names[each.symbol]);
          alike_ += std::size_t{id == each.symbol};
        }
        each.symbol = id;
      }
      engine_->push({renumbered_.data(), count});
      ticks = ticks.subspan(count);
    }
  }

  /// Call it when either side's numbers have changed.
  void forget() noexcept {
    engine_ids_.clear();
    alike_ = 0;
  }

private:
  engine* engine_;
  std::vector<symbol_id> engine_ids_;
  std::size_t alike_ = 0;  // how many have the same number on both sides
  std::array<tick, 256> renumbered_;
};

}  // namespace tickfit
