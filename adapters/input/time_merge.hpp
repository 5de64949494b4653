#pragma once
#include "adapters/input/tick_source.hpp"
#include "adapters/text/zone.hpp"

#include <queue>
#include <span>

namespace tickfit {

/// Merges sources by time, keeping the order within each. Equal times come in the order of the sources.
/// A tick that another source has just given (same symbol, time and price) is dropped, so files may overlap.
/// A daily tick takes its turn at the end of its date.
class time_merge final : public tick_source {
public:
  /// The sources must outlive it. Dates end by the clock of `days`.
  time_merge(std::span<tick_source* const> sources, zone days);

  bool read(std::vector<tick>& ticks) override;

  [[nodiscard]] std::uint64_t repeated() const noexcept { return repeated_; }

private:
  struct stream {
    tick_source* source;
    std::vector<tick> block;
    std::size_t next = 0;
  };

  /// The prices that one source gave for a symbol's newest time.
  struct latest_ticks {
    timestamp time = timestamp::min();
    std::size_t source = 0;
    std::vector<std::pair<tick_kind, double>> prices;
  };

  using head = std::pair<timestamp, std::size_t>;

  [[nodiscard]] timestamp turn_of(const tick& next);
  void enqueue(std::size_t source);
  [[nodiscard]] bool repeats(const tick& next, std::size_t source);

  zone days_;
  std::vector<stream> streams_;
  std::priority_queue<head, std::vector<head>, std::greater<>> heads_;
  std::vector<latest_ticks> latest_;  // by `contract_table::slot_of`
  std::vector<tick> fresh_block_;
  std::uint64_t repeated_ = 0;
  bool started_ = false;
};

}  // namespace tickfit
