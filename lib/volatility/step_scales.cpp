#include "tickfit/volatility/step_scales.hpp"

#include "tickfit/core/state_archive.hpp"

namespace tickfit {

step_scales::step_scales(std::optional<std::size_t> window)
    : codes_(std::bit_ceil(window.value_or(0) + sample_ring::max_stretch)), grows_(!window) {}

std::uint16_t step_scales::code_of(double scale) const noexcept {
  constexpr double widest_ratio = 1e30;
  constexpr std::uint32_t half_of_last_bit = 1U << (dropped_bits - 1);
  if (!(scale > 0)) return 0;
  const auto ratio = static_cast<float>(std::clamp(scale / reference_, 1 / widest_ratio, widest_ratio));
  return static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(ratio) + half_of_last_bit) >> dropped_bits);
}

void step_scales::keep(std::uint64_t index, double scale) {
  if (grows_ && index >= codes_.size()) codes_.resize(2 * codes_.size());
  if (reference_ == 0 && scale > 0) reference_ = scale;
  codes_[index & (codes_.size() - 1)] = code_of(scale);
  end_ = index + 1;
}

void step_scales::multiply(double factor, std::uint64_t first, std::uint64_t end) noexcept {
  const std::uint64_t oldest = end_ - std::min<std::uint64_t>(end_, codes_.size());
  if (first <= oldest && end >= end_) {
    reference_ *= factor;
    return;
  }
  for (std::uint64_t index = std::max(first, oldest); index < std::min(end, end_) && reference_ > 0; ++index)
    codes_[index & (codes_.size() - 1)] = code_of(at(index) * factor);
}

void ring_scales::advance(const sample_ring& ring) noexcept {
  for (; seen_ < ring.head(); ++seen_) {
    const double* const before = ring.values(seen_ - 1);
    const double forecast = mix_.is_ready() ? mix_.next() : 0;
    if (*ring.runs(seen_) > 0) mix_.push(before[1] - before[0]);
    keep(seen_, std::sqrt(forecast > 0 ? forecast : mix_.next()));
  }
}

void ring_scales::rebuild(const sample_ring& ring) noexcept {
  mix_ = {};
  seen_ = ring.first() + 1;
  restart();
  advance(ring);
}

void step_scales::exchange_state(state_archive& archive) {
  archive(codes_, reference_, end_);
}

void ring_scales::exchange_state(state_archive& archive) {
  step_scales::exchange_state(archive);
  archive(mix_, seen_);
}

}  // namespace tickfit
