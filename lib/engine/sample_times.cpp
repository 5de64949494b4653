#include "tickfit/engine/sample_times.hpp"

#include "tickfit/core/state_archive.hpp"

#include <bit>

namespace tickfit {
namespace {

std::uint64_t stride_for(std::size_t samples) noexcept {
  return std::bit_ceil((samples + sample_times::most_listed - 1) / sample_times::most_listed);
}

}  // namespace

sample_times::sample_times(std::optional<duration> step, std::optional<std::size_t> window)
    : step_(step.value_or(duration::zero())) {
  if (!window) return;
  stride_ = stride_for(*window);
  capacity_ = step ? most_breaks : *window / stride_ + 1;
  kept_.reserve(capacity_);
}

void sample_times::keep(entry next) {
  if (capacity_ > 0 && kept_.size() == capacity_) {
    kept_[oldest_] = next;
    oldest_ = oldest_ + 1 == capacity_ ? 0 : oldest_ + 1;
    return;
  }
  if (step_ == duration::zero() && capacity_ == 0 && kept_.size() == most_listed) {
    stride_ *= 2;
    std::erase_if(kept_, [this](const entry& each) { return each.index % stride_ != 0; });
  }
  kept_.push_back(next);
}

std::vector<sample_times::entry> sample_times::list(const sample_ring& ring) const {
  const bool on_clock = step_ != duration::zero();
  const std::uint64_t stride = on_clock ? stride_for(ring.size()) : stride_;
  const auto kept = [this](std::size_t i) { return kept_[(oldest_ + i) % kept_.size()]; };
  std::vector<entry> listed;
  listed.reserve(ring.size() / stride + 2);
  for (std::size_t i = 0; i < kept_.size(); ++i) {
    const entry from = kept(i);
    const std::uint64_t end = i + 1 < kept_.size() ? kept(i + 1).index : count_;
    const std::uint64_t start = (std::max(from.index, count_ - ring.size()) + stride - 1) / stride * stride;
    for (std::uint64_t index = start; index < end; index += stride)
      listed.push_back({index, from.time + step_ * static_cast<duration::rep>(index - from.index)});
  }
  if (count_ > 0 && (count_ - 1) % stride != 0) listed.push_back({count_ - 1, newest_});
  return listed;
}

timestamp sample_times::time_of(std::uint64_t index) const {
  if (index + 1 == count_ || kept_.empty()) return newest_;
  // The ring is two sorted runs, and the newer one comes first.
  const bool is_in_newer = oldest_ > 0 && kept_.front().index <= index;
  const std::span<const entry> run = is_in_newer ? std::span{kept_}.first(oldest_) : std::span{kept_}.subspan(oldest_);
  const auto after = std::ranges::upper_bound(run, index, {}, &entry::index);
  if (after == run.begin()) return run.front().time;
  return after[-1].time + step_ * static_cast<duration::rep>(index - after[-1].index);
}

std::vector<timestamp> sample_times::newest(std::size_t count) const {
  std::vector<timestamp> times(count);
  const std::uint64_t first = count_ - count;
  for (std::size_t i = 0; i < kept_.size(); ++i) {
    const entry from = kept_[(oldest_ + i) % kept_.size()];
    const std::uint64_t end = i + 1 < kept_.size() ? kept_[(oldest_ + i + 1) % kept_.size()].index : count_;
    for (std::uint64_t index = i == 0 ? first : std::max(from.index, first); index < end; ++index)
      times[index - first] = from.time + step_ * static_cast<duration::rep>(index - from.index);
  }
  if (count > 0) times.back() = newest_;
  return times;
}

void sample_times::exchange_state(state_archive& archive) {
  archive(newest_, count_, stride_, oldest_, kept_);
}

}  // namespace tickfit
