#include "runner/shedding.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>

namespace tickfit {
namespace {

/// The ticks of one leg of a series, seen from the newest back.
class later_ticks {
public:
  later_ticks(const series_settings& settings, timestamp newest) : newest_(newest), earliest_(newest) {
    constexpr std::chrono::days longest_closure{5};
    if (settings.every_session) {
      span_needed_ = longest_closure;
    } else if (!settings.step) {
      count_needed_ = settings.every;
    } else if (settings.by_session()) {
      span_needed_ = seconds{*settings.step} * settings.every;
      count_needed_ = settings.every + 1;
    } else {
      span_needed_ = seconds{*settings.step} * settings.every;
      longest_gap_ = seconds{*settings.step} * (settings.max_gap + 1);
    }
  }

  /// Takes the next older tick, and says whether those after it hold a solve.
  bool supersede(timestamp time) noexcept {
    if (hold_a_solve_) return true;
    if (time > earliest_ || between(time, earliest_) > longest_gap_) newest_ = time;  // No samples lie between.
    earliest_ = time;
    hold_a_solve_ = count_ >= count_needed_ && between(time, newest_) > span_needed_;
    ++count_;
    return hold_a_solve_;
  }

private:
  using seconds = std::chrono::duration<double>;

  static seconds between(timestamp first, timestamp last) noexcept {
    using std::chrono::microseconds;  // in which no span overflows
    return std::chrono::floor<microseconds>(last) - std::chrono::floor<microseconds>(first);
  }

  timestamp newest_;
  timestamp earliest_;
  std::size_t count_ = 0;
  std::size_t count_needed_ = 1;
  seconds span_needed_ = seconds::min();
  seconds longest_gap_ = seconds::max();
  bool hold_a_solve_ = false;
};

}  // namespace

void mark_superseded(std::deque<task_block>& blocks) {
  using action = series_task::action;
  boost::unordered_flat_map<std::pair<const series*, std::uint16_t>, later_ticks> legs;
  for (task_block& block : std::views::reverse(blocks)) {
    for (queued_task& each : std::views::reverse(std::span{block.tasks}.subspan(block.next))) {
      const series_task& task = each.task;
      if (task.what != action::tick && task.what != action::daily_close) continue;
      const auto leg = legs.try_emplace({task.target, task.leg}, task.settings(), task.time).first;
      each.marked_position = each.position() | (leg->second.supersede(task.time) ? queued_task::superseded_bit : 0);
    }
  }
}

}  // namespace tickfit
