#pragma once
#include "adapters/input/tick_spool.hpp"
#include "adapters/input/time_merge.hpp"
#include "tickfit/core/symbol_table.hpp"

#include <deque>
#include <memory>

namespace tickfit {

/// Interleaves by time the legs of spreads, which a file grouped by symbol keeps far apart. It parks the
/// whole input in a temporary file first: a stream for each leg, and one for all other symbols. With a benchmark, each
/// symbol has its own.
class leg_sorter final : public tick_source {
public:
  /// `source` and `symbols` must outlive it. Dates end by the clock of `days`.
  leg_sorter(tick_source& source, const symbol_table& symbols, symbol_choice choice, zone days);

  bool read(std::vector<tick>& ticks) override;

private:
  class parked_stream final : public tick_source {
  public:
    explicit parked_stream(tick_spool& spool) : spool_(&spool) {}
    void add(const tick& next, std::size_t ticks_per_write);
    bool read(std::vector<tick>& ticks) override;

  private:
    tick_spool* spool_;
    std::deque<tick_spool::block> blocks_;
    std::vector<tick> tail_;
  };

  void park_all(std::vector<tick>& scratch);

  tick_source* source_;
  const symbol_table* symbols_;
  symbol_choice choice_;
  zone days_;
  tick_spool spool_;
  std::deque<parked_stream> streams_;
  std::unique_ptr<time_merge> merge_;
};

}  // namespace tickfit
