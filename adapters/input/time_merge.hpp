#pragma once
#include "adapters/input/tick_source.hpp"
#include "adapters/text/zone.hpp"

#include <map>
#include <queue>
#include <span>

namespace tickfit {

/// Merges sources by time, keeping the order within each. Equal times come in the order of the sources.
/// A tick that another source has just given (same symbol, time and price) is dropped, once for each time that it was
/// given, so files may overlap. A source that begins at the time at which another ends continues it.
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
    bool begun = false;     // it has ticks from before its present time
    bool has_ties = false;  // it has given a symbol twice at one time
  };

  /// The prices that have been given for a symbol's newest time.
  struct latest_ticks {
    timestamp time = timestamp::min();
    std::size_t source = 0;     // that gave the last
    std::size_t unmatched = 0;  // the prices at the front, which that source has yet to repeat
    std::vector<std::pair<tick_kind, double>> prices;
  };

  using head = std::pair<timestamp, std::size_t>;

  [[nodiscard]] timestamp turn_of(const tick& next);
  /// Reads on until `count` ticks are at hand; false if the source has fewer.
  bool look_ahead(stream& from, std::size_t count);
  /// The next ticks of a stream, as long as they have this time.
  [[nodiscard]] std::span<const tick> ticks_at(stream& from, timestamp time);
  void start();
  /// Finds the streams that end when others begin, and hands their last ticks over.
  void join_at(timestamp time, std::span<const std::size_t> beginning);
  void join_due();
  void enqueue(std::size_t source);
  [[nodiscard]] bool repeats(const tick& next, std::size_t source);

  zone days_;
  std::vector<stream> streams_;
  std::priority_queue<head, std::vector<head>, std::greater<>> heads_;
  std::map<timestamp, std::vector<std::size_t>> beginnings_;  // of the sources that have yet to begin
  std::vector<latest_ticks> latest_;                          // by `contract_table::slot_of`
  std::vector<tick> fresh_block_;
  std::uint64_t repeated_ = 0;
  bool started_ = false;
};

}  // namespace tickfit
