#include "adapters/bus/batch_merger.hpp"

#include "adapters/bus/hold_limits.hpp"

#include <algorithm>

namespace tickfit {

bool batch_merger::take(std::size_t feed, const batch_place& place, timestamp now, std::vector<tick>& ticks) {
  partition_state& partition = partitions_[place.partition];
  partition.heard.resize(feeds_);
  const bool heard_before = partition.heard[feed];
  partition.heard[feed] = true;
  auto run = std::ranges::find(partition.runs, place.run, &run_state::run);
  bool restarts = false;
  if (run == partition.runs.end()) {
    make_room(partition);
    run = partition.runs.insert(partition.runs.end(), {place.run, place.first_seq});
    restarts = heard_before;
  } else if (place.first_seq < run->next_seq && !ticks.empty() && ticks.back().time > run->newest &&
             ticks.front().time > run->newest) {
    run->next_seq = place.first_seq;  // The publisher has begun again under the same run.
    restarts = true;
  }
  run->used_at = now;
  if (restarts) ++counts_->restarts;
  if (place.first_seq <= run->next_seq) {
    pass(*run, place.first_seq, ticks);
    pass_successors(*run, ticks);
    return restarts;
  }
  if (ticks.empty()) return false;

  const bool is_new = run->held.try_emplace(place.first_seq, held_batch{ticks, now}).second;
  if (is_new) {
    held_ += ticks.size();
  } else {
    counts_->overlapping += ticks.size();
  }
  ticks.clear();
  if ((several_paths_ || run->copied) && held_ <= most_held_ticks) return false;
  skip_hole(*run, ticks);
  return true;
}

void batch_merger::pass(run_state& run, std::uint64_t first_seq, std::vector<tick>& ticks) {
  const std::size_t copies = std::min<std::uint64_t>(run.next_seq - first_seq, ticks.size());
  ticks.erase(ticks.begin(), ticks.begin() + static_cast<std::ptrdiff_t>(copies));
  counts_->overlapping += copies;
  run.copied = run.copied || copies > 0;
  run.next_seq += ticks.size();
  if (!ticks.empty()) run.newest = std::max(run.newest, ticks.back().time);
}

void batch_merger::pass_successors(run_state& run, std::vector<tick>& out) {
  while (!run.held.empty() && run.held.begin()->first <= run.next_seq) {
    auto batch = run.held.extract(run.held.begin());
    std::vector<tick>& ticks = batch.mapped().ticks;
    held_ -= ticks.size();
    pass(run, batch.key(), ticks);
    out.insert(out.end(), ticks.begin(), ticks.end());
  }
}

void batch_merger::skip_hole(run_state& run, std::vector<tick>& out) {
  const std::uint64_t resumed = run.held.begin()->first;
  ++counts_->gaps;
  counts_->missing += resumed - run.next_seq;
  run.next_seq = resumed;
  pass_successors(run, out);
}

void batch_merger::make_room(partition_state& partition) const {
  constexpr std::size_t spare_runs = 16;
  const auto worth = [](const run_state& run) { return std::pair{!run.held.empty(), run.used_at}; };
  while (partition.runs.size() >= feeds_ + spare_runs) {
    const auto least = std::ranges::min_element(partition.runs, {}, worth);
    if (!least->held.empty()) return;
    partition.runs.erase(least);
  }
}

void batch_merger::note_places(feed_places& places) const {
  for (const auto& [name, partition] : partitions_) {
    if (places.batches.size() == feed_places::most_noted) return;
    const auto newest = std::ranges::max_element(partition.runs, {}, &run_state::used_at);
    if (newest != partition.runs.end()) places.batches[name] = {newest->run, newest->next_seq};
  }
}

bool batch_merger::release(timestamp now, std::vector<tick>& out) {
  if (held_ == 0) return false;
  for (auto& [name, partition] : partitions_) {
    for (run_state& run : partition.runs) {
      if (run.held.empty() || !hold_is_over(run.held.begin()->second.since, now)) continue;
      skip_hole(run, out);
      return true;
    }
  }
  return false;
}

}  // namespace tickfit
