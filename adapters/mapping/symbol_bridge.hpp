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

  [[nodiscard]] std::size_t size() const noexcept { return names_.size(); }

  /// Takes the table's next names, in its order.
  void add(std::span<const std::string> names) {
    names_.insert(names_.end(), names.begin(), names.end());
    engine_ids_.resize(names_.size(), unseen);
  }

  /// Renumbers the ticks in place. The engine hears of a symbol only with its first tick, so one that
  /// appears in malformed records alone makes no series.
  void push(std::span<tick> ticks) {
    for (tick& each : ticks) {
      if (each.symbol >= engine_ids_.size()) continue;
      symbol_id& id = engine_ids_[each.symbol];
      if (id == unseen) [[unlikely]]
        id = engine_->symbol(names_[each.symbol]);
      each.symbol = id;
    }
    engine_->push(ticks);
  }

  [[nodiscard]] bool has_ticked(std::string_view symbol) const {
    const auto found = std::ranges::find(names_, symbol);
    return found != names_.end() && engine_ids_[static_cast<std::size_t>(found - names_.begin())] != unseen;
  }

private:
  static constexpr symbol_id unseen = unwanted_symbol - 1;

  engine* engine_;
  std::vector<std::string> names_;
  std::vector<symbol_id> engine_ids_;
};

}  // namespace tickfit
