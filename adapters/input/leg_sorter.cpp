#include "adapters/input/leg_sorter.hpp"

#include <algorithm>
#include <utility>

namespace tickfit {

void leg_sorter::parked_stream::add(const tick& next, std::size_t ticks_per_write) {
  tail_.push_back(next);
  if (tail_.size() < ticks_per_write) return;
  blocks_.push_back(spool_->write(tail_));
  tail_.clear();
}

bool leg_sorter::parked_stream::read(std::vector<tick>& ticks) {
  if (blocks_.empty()) {
    ticks = std::exchange(tail_, {});
  } else {
    spool_->read(blocks_.front(), ticks);
    blocks_.pop_front();
  }
  return !ticks.empty();
}

leg_sorter::leg_sorter(tick_source& source, const symbol_table& symbols, symbol_choice choice, zone days)
    : source_(&source), symbols_(&symbols), choice_(std::move(choice)), days_(std::move(days)) {}

bool leg_sorter::read(std::vector<tick>& ticks) {
  if (!merge_) park_all(ticks);
  return merge_->read(ticks);
}

void leg_sorter::park_all(std::vector<tick>& scratch) {
  const std::size_t ticks_per_write = choice_.has_benchmark ? 256 : 2048;  // each stream holds as many in memory
  parked_stream* const others = &streams_.emplace_back(spool_);
  std::vector<parked_stream*> stream_of;
  while (source_->read(scratch)) {
    for (const std::string& name : std::span{symbols_->names()}.subspan(stream_of.size())) {
      const bool is_apart = choice_.has_benchmark || std::ranges::binary_search(choice_.legs, name);
      stream_of.push_back(is_apart ? &streams_.emplace_back(spool_) : others);
    }
    for (const tick& each : scratch)
      (each.symbol < stream_of.size() ? stream_of[each.symbol] : others)->add(each, ticks_per_write);
  }
  std::vector<tick_source*> sources;
  sources.reserve(streams_.size());
  for (parked_stream& stream : streams_) sources.push_back(&stream);
  merge_ = std::make_unique<time_merge>(sources, days_);
}

}  // namespace tickfit
