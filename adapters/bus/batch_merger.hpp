#pragma once
#include "adapters/bus/feed_places.hpp"
#include "adapters/input/input_counts.hpp"

#include <list>
#include <map>

namespace tickfit {

/// Follows the sequence numbers of batches across all feeds, so that a run's batch passes once and in order.
/// `now` is always the wall clock.
class batch_merger {
public:
  /// `counts` must outlive it.
  batch_merger(std::size_t feeds, bool several_paths, input_counts& counts)
      : feeds_(feeds), several_paths_(several_paths), counts_(&counts) {}

  /// Replaces a batch's `ticks` with those that pass now. True if ticks were lost before them.
  [[nodiscard]] bool take(std::size_t feed, const batch_place& place, timestamp now, std::vector<tick>& ticks);
  /// Appends the ticks behind one hole that has been waited on long enough. False if there is none.
  [[nodiscard]] bool release(timestamp now, std::vector<tick>& out);
  /// Adds where the newest run of a few partitions stands.
  void note_places(feed_places& places) const;

private:
  struct held_batch {
    std::vector<tick> ticks;
    timestamp since;
  };

  struct run_state {
    std::uint64_t run = 0;
    std::uint64_t next_seq = 0;
    timestamp newest = timestamp::min();  // of the batches' last ticks
    timestamp used_at = {};
    bool copied = false;
    std::map<std::uint64_t, held_batch> held = {};
  };

  struct partition_state {
    std::list<run_state> runs;
    std::vector<bool> heard;  // by feed
  };

  /// Drops the ticks that have passed before, and notes the rest as passed.
  void pass(run_state& run, std::uint64_t first_seq, std::vector<tick>& ticks);
  void pass_successors(run_state& run, std::vector<tick>& out);
  void skip_hole(run_state& run, std::vector<tick>& out);
  void make_room(partition_state& partition) const;

  std::size_t feeds_;
  bool several_paths_;
  input_counts* counts_;
  std::map<std::string, partition_state> partitions_;
  std::size_t held_ = 0;  // ticks
};

}  // namespace tickfit
