#include "engine/data_faults.hpp"

#include <algorithm>

namespace tickfit {

void data_faults::note_suspect(std::uint32_t leg, timestamp time) {
  constexpr std::size_t most_suspects = 64;
  if (suspects_.size() == most_suspects) suspects_.erase(suspects_.begin());
  suspects_.push_back({leg, time});
}

const data_faults::suspect* data_faults::find_suspect(std::uint32_t leg, timestamp time) const noexcept {
  const auto found =
      std::ranges::find_if(suspects_, [&](const suspect& each) { return each.leg == leg && each.time == time; });
  return found == suspects_.end() ? nullptr : &*found;
}

void data_faults::forget_suspect(std::uint32_t leg, timestamp time) noexcept {
  std::erase_if(suspects_, [&](const suspect& each) { return each.leg == leg && each.time == time; });
}

bool data_faults::place_suspects(timestamp time, bool after_break) noexcept {
  bool any = false;
  for (suspect& each : suspects_) {
    if (each.sample != not_yet || each.time > time) continue;
    each.sample = now_.samples;
    each.is_step = !after_break;
    any = true;
  }
  return any;
}

void data_faults::keep_tally() noexcept {
  if (window_ == 0) {
    next_tally_ = not_yet;
    return;
  }
  std::ranges::rotate(tallies_, tallies_.end() - 1);
  tallies_.front() = now_;
  next_tally_ = now_.samples + (window_ + tallies_per_window - 1) / tallies_per_window;
}

bool data_faults::expire() noexcept {
  const auto has_left = [this](std::uint64_t sample) {
    return window_ > 0 && sample != not_yet && now_.samples > sample + window_;
  };
  const bool clock_is_clear = has_left(clock_jump_);
  if (clock_is_clear) clock_jump_ = not_yet;
  return std::erase_if(suspects_, [&](const suspect& each) { return has_left(each.sample); }) > 0 || clock_is_clear;
}

std::vector<stored_series::fault> data_faults::stored() const {
  std::vector<stored_series::fault> faults;
  faults.reserve(suspects_.size() + 1);
  for (const suspect& each : suspects_)
    faults.push_back({each.leg, each.time, each.sample == not_yet ? 0 : now_.samples - each.sample, each.is_step});
  if (has_clock_jump()) faults.push_back({.time = {}, .samples_since = now_.samples - clock_jump_});
  return faults;
}

void data_faults::resume(std::uint64_t samples, std::span<const stored_series::fault> faults) {
  *this = data_faults(window_);
  now_ = {.samples = samples, .used = samples};
  for (const stored_series::fault& each : faults) {
    const std::uint64_t sample = samples - std::min(each.samples_since, samples);
    if (each.leg == stored_series::fault::of_clock) {
      clock_jump_ = sample;
    } else {
      suspects_.push_back({each.leg, each.time, each.samples_since == 0 ? not_yet : sample, each.is_step});
    }
  }
}

flag_set data_faults::flags() const noexcept {
  constexpr std::uint64_t notable_one_in = 50;
  const std::uint64_t lost = now_.lost - tallies_.back().lost;
  const std::uint64_t used = now_.used - tallies_.back().used;
  flag_set raised;
  raised.set(flag::skipped_ticks, lost * notable_one_in > lost + used);
  raised.set(flag::clock_jump, has_clock_jump());
  raised.set(flag::possible_split,
             std::ranges::any_of(suspects_, [](const suspect& each) { return each.sample != not_yet; }));
  return raised;
}

}  // namespace tickfit
