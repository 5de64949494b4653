#pragma once
#include "adapters/input/contract_table.hpp"
#include "adapters/input/tick_source.hpp"

#include <span>

namespace tickfit {

/// Whether the ticks show a roll, and each series' contracts follow each other with no overlap but at the roll itself.
[[nodiscard]] bool contracts_follow(std::span<const tick> ticks, const contract_table& contracts);

/// Joins the contracts of each series. It rolls to a contract at its first row that is no older than the series' last,
/// after any rows of the old one for that same time. Other contracts' rows are skipped and counted; if they keep
/// coming, that is a data_error.
class contract_joiner final : public tick_source {
public:
  /// Both must outlive it.
  contract_joiner(tick_source& source, const contract_table& contracts) : source_(&source), contracts_(&contracts) {}

  bool read(std::vector<tick>& ticks) override;

  [[nodiscard]] std::uint64_t skipped() const noexcept { return skipped_; }

private:
  struct series_state {
    symbol_id front = no_symbol;
    timestamp time = earliest_time;  // of its newest tick
    std::uint64_t used = 0;
    std::uint64_t stale = 0;  // rows of contracts that it had left
    symbol_id last_stale = no_symbol;
  };

  /// A contract that its series has left, and the days on which it had rows since.
  struct left_contract {
    std::chrono::sys_days last_day;
    int days = 0;
  };

  void take(const tick& next, std::vector<tick>& out);
  void give(tick next, std::vector<tick>& out);
  void roll(std::vector<tick>& out);
  void skip_stale(const tick& next, left_contract& left);
  void refuse_mostly_stale() const;
  [[noreturn]] void refuse(symbol_id one, symbol_id other, timestamp time) const;
  [[nodiscard]] series_state& series_of(const tick& next) { return series_[contracts_->at(next.symbol).series]; }

  tick_source* source_;
  const contract_table* contracts_;
  std::map<symbol_id, series_state> series_;
  std::map<symbol_id, left_contract> left_;
  std::vector<tick> block_;
  std::vector<tick> waiting_;  // of new contracts, all at one time
  std::uint64_t skipped_ = 0;
};

}  // namespace tickfit
