#include "tickfit/engine/engine.hpp"

#include "engine/series.hpp"
#include "engine/time_gate.hpp"

#include <map>
#include <stdexcept>

namespace tickfit {

class engine::router {
public:
  router(engine_settings settings, estimate_sink& sink)
      : settings_(std::move(settings)), choice_(settings_.chosen_symbols()), sink_(&sink) {
    settings_.defaults.check();
    for (const symbol_rule& rule : settings_.rules) rule.settings.check();
    for (const composite_settings& each : settings_.composites) add_composite(each);
  }

  symbol_id symbol(std::string_view name) {
    if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
    // A spread's name is its own, also where a feed has a symbol of that name.
    const bool taken = std::ranges::count(settings_.composites, name, &composite_settings::name) > 0;
    return has_series(name) && !taken ? add_symbol(name, settings_.settings_for(name)) : unwanted_symbol;
  }

  void push(std::span<const tick> ticks) {
    counts_.ticks += ticks.size();
    for (const tick& next : ticks) {
      if (next.symbol >= symbols_.size()) [[unlikely]] {
        ++(next.symbol == unwanted_symbol ? counts_.unwanted : counts_.refused);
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
      const auto rewind = [&] {
        for (const route& to : symbol.routes) to.target->rewind();
      };
      symbol.gate.push(
          next, counts_, [&](const tick& passed, timestamp known) { deliver(symbol, passed, known); }, rewind);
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
    for (const auto& each : series_) each->add_counts(counts);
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

  [[nodiscard]] bool has_series(std::string_view symbol) const noexcept {
    return choice_.has_series(symbol) && !settings_.settings_for(symbol).fits.empty();
  }

  series* add_series(std::string_view name, const series_settings& settings, const composite_settings* legs) {
    return series_.emplace_back(std::make_unique<series>(std::string(name), series_.size(), settings, legs)).get();
  }

  symbol_id add_symbol(std::string_view name, const series_settings& clock) {
    if (symbols_.size() >= settings_.max_symbols) return no_symbol;
    symbol_state state{time_gate(clock), {}};
    if (has_series(name)) state.routes.push_back({add_series(name, settings_.settings_for(name), nullptr), 0});
    symbols_.push_back(std::move(state));
    return ids_[std::string(name)] = static_cast<symbol_id>(symbols_.size() - 1);
  }

  void add_composite(const composite_settings& made) {
    made.check();
    if (std::ranges::count(choice_.legs, made.name) > 0 ||
        std::ranges::count(settings_.composites, made.name, &composite_settings::name) > 1) {
      throw std::invalid_argument(made.name + " is the name of a leg, or of two series; legs are symbols");
    }
    series* const target = add_series(made.name, made.settings, &made);
    for (std::size_t leg = 0; leg < made.legs.size(); ++leg) {
      symbol_id id = symbol(made.legs[leg]);
      if (id == unwanted_symbol) id = add_symbol(made.legs[leg], made.settings);
      if (id == no_symbol) throw std::invalid_argument("max_symbols leaves no room for the legs of " + made.name);
      symbols_[id].routes.push_back({target, leg});
    }
  }

  engine_settings settings_;
  symbol_choice choice_;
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
