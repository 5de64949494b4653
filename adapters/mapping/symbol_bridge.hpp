#pragma once
#include "tickfit/engine/engine.hpp"

#include <span>
#include <string>
#include <vector>

namespace tickfit {

/// Feeds an engine with ticks whose symbols a `symbol_table` has numbered.
class symbol_bridge {
public:
  explicit symbol_bridge(engine& target) : engine_(&target) {}

  [[nodiscard]] std::size_t size() const noexcept { return engine_ids_.size(); }

  /// Takes the table's next names, in its order.
  void add(std::span<const std::string> names) {
    for (const std::string& name : names) engine_ids_.push_back(engine_->symbol(name));
  }

  /// Renumbers the ticks in place.
  void push(std::span<tick> ticks) {
    for (tick& each : ticks) each.symbol = each.symbol < engine_ids_.size() ? engine_ids_[each.symbol] : no_symbol;
    engine_->push(ticks);
  }

private:
  engine* engine_;
  std::vector<symbol_id> engine_ids_;
};

}  // namespace tickfit
