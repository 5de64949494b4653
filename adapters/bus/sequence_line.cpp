#include "adapters/bus/sequence_line.hpp"

namespace tickfit {
namespace {

/// A difference in nanoseconds could overflow.
double seconds_between_ticks(const tick_print& from, const tick_print& to) noexcept {
  using seconds = std::chrono::duration<double>;
  return (seconds{to.time.time_since_epoch()} - seconds{from.time.time_since_epoch()}).count();
}

}  // namespace

const tick_print* sequence_line::find(std::uint64_t seq) const {
  if (seq == first_.seq) return &first_;
  if (seq <= last_.seq) return latest_[slot(seq)].seq == seq ? &latest_[slot(seq)] : nullptr;
  const auto found = held.find(seq);
  return found == held.end() ? nullptr : &found->second.print;
}

sequence_line::relation sequence_line::relate(const tick_print& print) const {
  if (const tick_print* const known = find(print.seq)) return *known == print ? relation::copy : relation::none;
  if (is_next(print.seq)) return print.time < last_.time ? relation::next_late : relation::next;
  if (print.seq > last_.seq) return relation::ahead;
  if (!copied && is_too_early(print)) return relation::none;
  const bool fits = print.timed() ? print.time <= time_limit(print.seq) : copied && print.seq > first_.seq;
  return fits ? relation::old : relation::none;
}

timestamp sequence_line::time_limit(std::uint64_t seq) const noexcept {
  if (seq < first_.seq) return first_.time;
  const tick_print& successor = latest_[slot(seq)];
  if (successor.seq < seq) return newest_;
  return std::max(successor.time, latest_[slot(seq + 1)].time);  // of two, since either may be wrong
}

bool sequence_line::is_too_early(const tick_print& print) const noexcept {
  const auto after = std::ranges::upper_bound(landmarks_, print.seq, {}, &tick_print::seq);
  return after - landmarks_.begin() >= 2 && print.time < std::min(after[-1].time, after[-2].time);
}

void sequence_line::add_landmark() {
  constexpr std::size_t most_landmarks = 64;
  if (landmarks_.size() < most_landmarks) landmarks_.push_back(last_);
  next_landmark_ = last_.seq + (last_.seq - first_.seq);
}

bool sequence_line::could_span(const tick_print& from, const tick_print& to) const noexcept {
  constexpr double ticks_at_once = 64;
  constexpr double slowest_pace_per_second = 100;
  constexpr double burst_factor = 16;
  constexpr double shortest_life_seconds = 1e-3;
  const double life = std::max(seconds_between_ticks(first_, last_), shortest_life_seconds);
  const double pace =
      std::max(burst_factor * static_cast<double>(last_.seq - first_.seq) / life, slowest_pace_per_second);
  return static_cast<double>(to.seq - from.seq) <= ticks_at_once + pace * seconds_between_ticks(from, to);
}

}  // namespace tickfit
