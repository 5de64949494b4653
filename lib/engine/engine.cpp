#include "tickfit/engine/engine.hpp"

#include "engine/series.hpp"
#include "engine/time_gate.hpp"

#include <map>
#include <stdexcept>

namespace tickfit {

class engine::router {
public:
  router(engine_settings settings, estimate_sink& sink) : settings_(std::move(settings)), sink_(&sink) {
    settings_.defaults.check();
    for (const group_settings& group : settings_.groups) add_group(group);
  }

  symbol_id symbol(std::string_view name) {
    if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
    if (symbols_.size() >= settings_.max_symbols) return no_symbol;
    const auto id = static_cast<symbol_id>(symbols_.size());
    symbols_.push_back({time_gate(settings_.defaults), {{add_series(std::string(name), settings_.defaults, 1), 0}}});
    ids_.emplace(name, id);
    return id;
  }

  void push(std::span<const tick> ticks) {
    counts_.ticks += ticks.size();
    for (const tick& next : ticks) {
      if (next.symbol >= symbols_.size()) [[unlikely]] {
        ++counts_.refused;
        continue;
      }
      symbol_state& symbol = symbols_[next.symbol];
      if (next.after_gap) [[unlikely]] {  // noted here, because the tick itself may yet be dropped
        for (const route& to : symbol.routes) to.target->mark_gap();
      }
      if (!usable(next.price) || next.time < earliest_time || next.time >= latest_time) [[unlikely]] {
        ++counts_.invalid;
        continue;
      }
      symbol.gate.push(next, counts_, [&](const tick& passed, timestamp known) { deliver(symbol, passed, known); });
    }
  }

  void mark_gap() noexcept {
    for (const auto& each : series_) each->mark_gap();
  }

  void finish() {
    for (const auto& each : series_) each->begin_closing();
    for (symbol_state& symbol : symbols_) {
      symbol.gate.finish([&](const tick& passed, timestamp known) { deliver(symbol, passed, known); });
    }
    for (const auto& each : series_) each->finish(*sink_);
  }

  [[nodiscard]] tick_counts counts() const noexcept {
    tick_counts counts = counts_;
    for (const auto& each : series_) counts.nonpositive += each->nonpositive();
    return counts;
  }

  [[nodiscard]] std::size_t series_count() const noexcept { return series_.size(); }

private:
  struct route {
    series* target;
    std::size_t leg;
  };

  struct symbol_state {
    time_gate gate;
    std::vector<route> routes;
  };

  void deliver(const symbol_state& symbol, const tick& passed, timestamp known) {
    for (const route& to : symbol.routes) to.target->push(to.leg, passed, known, *sink_);
  }

  series* add_series(std::string name, const series_settings& settings, std::size_t legs) {
    return series_.emplace_back(std::make_unique<series>(std::move(name), series_.size(), settings, legs)).get();
  }

  void add_group(const group_settings& group) {
    if (group.legs.empty() || group.legs.size() > max_legs) {
      throw std::invalid_argument(group.name + " must have 1 to " + std::to_string(max_legs) + " legs");
    }
    group.settings.check(group.legs.size());
    series* const made = add_series(group.name, group.settings, group.legs.size());
    for (std::size_t leg = 0; leg < group.legs.size(); ++leg) {
      const symbol_id id = symbol(group.legs[leg]);
      if (id == no_symbol) throw std::invalid_argument("max_symbols leaves no room for the legs of " + group.name);
      symbols_[id].routes.push_back({made, leg});
    }
  }

  engine_settings settings_;
  estimate_sink* sink_;
  std::map<std::string, symbol_id, std::less<>> ids_;
  std::vector<symbol_state> symbols_;
  std::vector<std::unique_ptr<series>> series_;
  tick_counts counts_;
};

engine::engine(engine_settings settings, estimate_sink& sink)
    : router_(std::make_unique<router>(std::move(settings), sink)) {}
engine::~engine() = default;
engine::engine(engine&&) noexcept = default;
engine& engine::operator=(engine&&) noexcept = default;

symbol_id engine::symbol(std::string_view name) {
  return router_->symbol(name);
}

void engine::push(std::span<const tick> ticks) {
  router_->push(ticks);
}

void engine::mark_gap() noexcept {
  router_->mark_gap();
}

void engine::finish() {
  router_->finish();
}

tick_counts engine::counts() const noexcept {
  return router_->counts();
}

std::size_t engine::series_count() const noexcept {
  return router_->series_count();
}

}  // namespace tickfit
