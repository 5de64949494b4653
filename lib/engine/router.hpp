#pragma once
#include "engine/series.hpp"
#include "engine/time_gate.hpp"

#include <map>

namespace tickfit {

/// The engine's first stage: it knows the symbols and the series, and hands each tick to those that use it.
class engine::router {
public:
  router(engine_settings settings, estimate_sink& sink, series_lanes* lanes);

  symbol_id symbol(std::string_view name);
  void push(std::span<const tick> ticks);
  void tell(std::size_t series_index, series_task::action what);
  void tell_all(series_task::action what);
  void finish();
  void retire(std::string_view name);
  void reconfigure(engine_settings settings);

  [[nodiscard]] tick_counts counts() const noexcept { return counts_; }
  [[nodiscard]] std::size_t series_count() const noexcept { return series_.size(); }
  [[nodiscard]] std::vector<std::string> symbol_names() const;

private:
  struct route {
    series* target;
    std::uint32_t leg;
    std::uint32_t lane;
  };

  struct symbol_state {
    time_gate gate;
    std::vector<route> routes;  // none once it is retired
  };

  struct placed_series {
    std::unique_ptr<series> owned;
    std::uint32_t lane;
  };
  using series_map = std::map<std::size_t, placed_series>;  // by index

  void send(const route& to, const series_task& task);
  void deliver(const symbol_state& symbol, const tick& passed, timestamp known);
  void retire(placed_series& gone);

  [[nodiscard]] bool has_series(std::string_view symbol) const noexcept;
  [[nodiscard]] const series_settings* clock_of(std::string_view symbol) const noexcept;
  route add_series(std::string_view name, const series_settings& settings, const composite_settings* legs);
  void add_composite(const composite_settings& made);

  std::shared_ptr<const engine_settings> settings_;
  symbol_choice choice_;
  estimate_sink* sink_;
  series_lanes* lanes_;
  std::map<std::string, symbol_id, std::less<>> ids_;
  std::vector<symbol_state> symbols_;
  std::vector<symbol_id> free_ids_;
  series_map series_;
  std::size_t series_made_ = 0;
  std::map<std::string, placed_series, std::less<>> former_;  // during a reconfiguration: those yet to be claimed
  tick_counts counts_;
};

}  // namespace tickfit
