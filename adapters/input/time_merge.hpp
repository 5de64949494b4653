#pragma once
#include "adapters/input/tick_source.hpp"

#include <queue>
#include <span>

namespace tickfit {

/// Merges sources by time, keeping the order within each. Equal times come in the order of the sources.
/// A tick that another source has just given (same symbol, time and price) is dropped, so files may overlap.
class time_merge final : public tick_source {
public:
  /// The sources must outlive it.
  explicit time_merge(std::span<tick_source* const> sources);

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
    std::vector<double> prices;
  };

  using head = std::pair<timestamp, std::size_t>;

  void enqueue(std::size_t source);
  [[nodiscard]] bool repeats(const tick& next, std::size_t source);

  std::vector<stream> streams_;
  std::priority_queue<head, std::vector<head>, std::greater<>> heads_;
  std::vector<latest_ticks> latest_;
  std::vector<tick> fresh_block_;
  std::uint64_t repeated_ = 0;
  bool started_ = false;
};

}  // namespace tickfit
