#include "tickfit/window/sample_ring.hpp"

#include "numeric/widest_vectors.hpp"
#include "tickfit/core/state_archive.hpp"

#include <bit>
#include <stdexcept>
#include <string>

namespace tickfit {

window_options checked(const window_options& options, std::size_t shortest) {
  if (options.window < shortest || options.window > max_window) {
    throw std::invalid_argument("a window holds " + std::to_string(shortest) + " to " + std::to_string(max_window) +
                                " samples, not " + std::to_string(options.window));
  }
  if (!(options.dt > 0 && usable(options.dt))) throw std::invalid_argument("dt must be a positive number");
  return options;
}

sample_ring::sample_ring(std::size_t window, std::size_t dimension)
    : window_(window), mask_(std::bit_ceil(checked({window}, shortest_window).window + block_size) - 1),
      values_(dimension * plane_size()), runs_(plane_size()), marks_(mask_ + 1) {}

std::size_t sample_ring::append(std::span<const double> samples) noexcept {
  constexpr std::size_t longest_part = 256;
  constexpr std::size_t per_cache_line = 8;
  const std::uint64_t start = head_;
  while (!samples.empty()) {
    const std::size_t to_wrap = mask_ + 1 - (head_ & mask_);
    const auto part = samples.first(head_ == 0 ? 1 : std::min({samples.size(), to_wrap, longest_part}));
    for (std::size_t ahead = part.size(); ahead < std::min(samples.size(), 2 * part.size()); ahead += per_cache_line) {
      __builtin_prefetch(&samples[ahead]);
      __builtin_prefetch(values(head_ + ahead), 1);
    }
    bool is_plain = false;
    with_widest_vectors([&](auto) { is_plain = try_append_plain(part); });
    if (!is_plain) {
      for (const double& value : part) {
        if (usable(value)) push({&value, 1});
      }
    }
    samples = samples.subspan(part.size());
  }
  return head_ - start;
}

/// Copies samples in bulk, unless one of them needs dropping or snapping, or a mark needs counting.
bool sample_ring::try_append_plain(std::span<const double> samples) noexcept {
  if (head_ == 0 || breaks_ + gaps_ + carried_ != 0) return false;
  const auto irregular = [](double value, double previous) {
    return std::int64_t{!usable(value)} | std::int64_t{snap_equal(value, previous, previous) != value};
  };
  const std::size_t count = samples.size();
  std::int64_t any_irregular = irregular(samples[0], newest());
  for (std::size_t i = 1; i < count; ++i) any_irregular |= irregular(samples[i], samples[i - 1]);
  if (any_irregular != 0) return false;

  std::size_t change = count - 1;
  while (change > 0 && samples[change] == samples[change - 1]) --change;
  if (change > 0 || samples[0] != newest()) last_change_ = head_ + change;

  const std::size_t slot = head_ & mask_;
  const std::uint16_t run = *runs(head_ - 1);
  std::ranges::copy(samples, &values_[slot]);
  std::uint16_t* const new_runs = &runs_[slot];
  std::uint16_t steps = 0;
  for (std::size_t i = 0; i < count; ++i) new_runs[i] = longer_run(run, ++steps);
  std::fill_n(&marks_[slot], count, sample_marks{});
  if (slot < max_stretch) {
    std::copy_n(values_.data(), max_stretch, &values_[mask_ + 1]);
    std::copy_n(runs_.data(), max_stretch, &runs_[mask_ + 1]);
  }
  head_ += count;
  return true;
}

void sample_ring::clear() noexcept {
  for (std::size_t last = mask_; last < values_.size(); last += plane_size()) values_[last] = 0;
  head_ = last_change_ = 0;
  breaks_ = gaps_ = carried_ = 0;
}

void sample_ring::restate(std::size_t coordinate, const linear_map& change, std::uint64_t first,
                          std::uint64_t end) noexcept {
  const std::uint64_t oldest = head_ - std::min<std::uint64_t>(head_, mask_ + 1);
  for (std::uint64_t index = std::max(first, oldest); index < std::min(end, head_); ++index)
    store(values_.data() + coordinate * plane_size(), index & mask_, change(*values(index, coordinate)));
}

outcome sample_ring::assess(std::size_t enough) const noexcept {
  constexpr double max_carried_share = 0.95;
  constexpr double max_break_share = 0.05;
  outcome result;
  result.n = size();
  result.flags.set(flag::gap, gaps_ > 0);
  result.flags.set(flag::spans_break, breaks_ > 0);
  if (result.n < enough) return result;
  const auto n = static_cast<double>(result.n);
  result.flags.set(flag::step_too_fine, carried_ > max_carried_share * n || breaks_ > max_break_share * n);
  result.status = last_change_ <= first() ? status::flat : status::ok;
  return result;
}

void sample_ring::exchange_state(state_archive& archive) {
  archive.expect(window_);
  archive.fixed(std::span{values_});
  archive.fixed(std::span{runs_});
  archive.fixed(std::span{marks_});
  archive(head_, last_change_, breaks_, gaps_, carried_);
}

}  // namespace tickfit
