#include "long_memory/window_copy.hpp"

namespace tickfit {

void window_copy::load(const sample_ring& ring) noexcept {
  size_ = std::min(ring.size(), values_.size());
  const std::uint64_t first = ring.head() - size_;
  for (std::size_t done = 0; done < size_; done += sample_ring::max_stretch) {
    const std::size_t count = std::min(sample_ring::max_stretch, size_ - done);
    std::copy_n(ring.values(first + done), count, &values_[done]);
    std::ranges::transform(std::span{ring.runs(first + done), count}, &runs_[done], [](std::uint16_t run) {
      return static_cast<std::uint8_t>(run < longest_run ? run : longest_run);
    });
  }
}

void window_copy::sum_neighbours() noexcept {
  std::size_t kept = 0;
  for_each_stretch([&](std::size_t first, std::size_t count) {
    for (std::size_t i = 0; i < count / 2; ++i, ++kept) {
      values_[kept] = values_[first + 2 * i] + values_[first + 2 * i + 1];
      runs_[kept] = static_cast<std::uint8_t>(std::min<std::size_t>(i, longest_run));
    }
  });
  size_ = kept;
}

}  // namespace tickfit
