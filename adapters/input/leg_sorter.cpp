#include "adapters/input/leg_sorter.hpp"

#include <algorithm>
#include <utility>

namespace tickfit {

void leg_sorter::parked_stream::add(const tick& next) {
  constexpr std::size_t ticks_per_write = 2048;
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

leg_sorter::leg_sorter(tick_source& source, const symbol_table& symbols, std::vector<std::string> legs, zone days)
    : source_(&source), symbols_(&symbols), legs_(std::move(legs)), days_(std::move(days)) {}

bool leg_sorter::read(std::vector<tick>& ticks) {
  if (!merge_) park_all(ticks);
  return merge_->read(ticks);
}

void leg_sorter::park_all(std::vector<tick>& scratch) {
  parked_stream* const others = &streams_.emplace_back(spool_);
  std::vector<parked_stream*> stream_of;
  while (source_->read(scratch)) {
    for (const std::string& name : std::span{symbols_->names()}.subspan(stream_of.size())) {
      stream_of.push_back(std::ranges::binary_search(legs_, name) ? &streams_.emplace_back(spool_) : others);
    }
    for (const tick& each : scratch) (each.symbol < stream_of.size() ? stream_of[each.symbol] : others)->add(each);
  }
  std::vector<tick_source*> sources;
  sources.reserve(streams_.size());
  for (parked_stream& stream : streams_) sources.push_back(&stream);
  merge_ = std::make_unique<time_merge>(sources, days_);
}

}  // namespace tickfit
