#include "tickfit/pairs/spike_filter.hpp"

namespace tickfit {
namespace {

constexpr std::size_t spike_scale_steps = 32;
constexpr double moves_in_a_leap = 12;

double middle_of_three(double first, double second, double third) noexcept {
  return std::clamp(second, std::min(first, third), std::max(first, third));
}

}  // namespace

[[gnu::noinline]] void spike_filter::start(const sample_ring& ring, std::size_t legs) noexcept {
  constexpr double mean_over_median = 1.2;  // of a normal variable's size
  for (std::size_t leg = 0; leg < legs; ++leg) {
    const double* const values = ring.values(next_, leg);
    std::array<double, spike_scale_steps> sizes{};
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = std::abs(values[i + 1] - values[i]);
    std::ranges::sort(sizes);
    const auto zeros = static_cast<std::size_t>(std::ranges::count(sizes, 0.0));
    const std::size_t middle = sizes.size() / 2;
    states_[leg] = {.previous = values[0],
                    .step_size = mean_over_median * (sizes[middle - 1] + sizes[middle]) / 2,
                    .move_size = mean_over_median * sizes[std::min(middle + zeros / 2, sizes.size() - 1)]};
  }
  started_ = true;
}

std::optional<std::size_t> spike_filter::bad_run_ahead(const sample_ring& ring, std::size_t leg) const noexcept {
  constexpr double back_within = 0.25;  // these are shares of the leap
  constexpr double stays_within = 0.5;
  const leg_state& state = states_[leg];
  const double* const values = ring.values(next_, leg);
  const double leap = std::abs(values[0] - state.previous);
  if (next_ < state.bad_end || state.move_size == 0 || leap <= moves_in_a_leap * state.move_size) return 0;
  for (std::size_t length = 1; length <= longest_bad_run; ++length) {
    if (next_ + length == ring.head()) return std::nullopt;
    if (std::abs(values[length] - state.previous) < back_within * leap) return length;
    if (std::abs(values[length] - values[0]) > stays_within * leap) break;
  }
  return 0;
}

double spike_filter::clean(const sample_ring& ring, std::size_t leg, sample_marks& marks) noexcept {
  constexpr double steps_in_a_spike = 4;
  leg_state& state = states_[leg];
  const bool bad = next_ < state.bad_end;
  const double raw = *ring.values(next_, leg);
  const double middle = middle_of_three(state.previous, raw, *ring.values(bad ? state.bad_end : next_ + 1, leg));
  const double value = bad || std::abs(raw - middle) > steps_in_a_spike * state.step_size ? middle : raw;
  const double size = std::abs(value - state.previous);
  const double least_leap = moves_in_a_leap * state.move_size;
  state.previous = value;
  if (bad) marks.carried = true;
  if (least_leap > 0 && size > least_leap) marks.after_gap = true;
  if (marks.after_break) return value;
  state.step_size += (size - state.step_size) / spike_scale_steps;
  if (size == 0) return value;
  state.move_size += least_leap > 0 ? (std::min(size, least_leap) - state.move_size) / spike_scale_steps : size;
  return value;
}

bool spike_filter::next(const sample_ring& ring, std::span<double> values, sample_marks& marks) noexcept {
  if (next_ + (started_ ? 1 : spike_scale_steps) >= ring.head()) return false;
  marks = {.after_break = ring.marks(next_).after_break || !started_, .after_night = ring.marks(next_).after_night};
  if (!started_) start(ring, values.size());
  for (std::size_t leg = 0; leg < values.size(); ++leg) {
    const std::optional<std::size_t> length = bad_run_ahead(ring, leg);
    if (!length) return false;
    if (*length > 0) states_[leg].bad_end = next_ + *length;
  }
  for (std::size_t leg = 0; leg < values.size(); ++leg) values[leg] = clean(ring, leg, marks);
  ++next_;
  return true;
}

}  // namespace tickfit
