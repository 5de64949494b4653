#include "daemon/live/market_clock.hpp"

namespace tickfit {
namespace {

using namespace std::chrono_literals;

/// For ticks that are on their way, and for clocks that differ a little.
constexpr duration clock_grace = 1s;
/// After this long with no tick, none is coming to contradict the last.
constexpr duration short_pause = 500ms;

bool confirms_held(const symbol_clock& clock, timestamp held, duration silence, timestamp now) {
  const bool is_present = held + silence > now - clock_grace && held < now + clock_grace;
  return is_present || (!clock.held_is_far && held < now && silence >= short_pause);
}

/// A feed may be delayed, or played from the past, so its own time must have passed the close as well as the wall's.
/// That is not asked of a symbol that was stale when the market closed.
bool ends_day(const symbol_clock& clock, timestamp close, duration silence, bool closed_while_stale, timestamp now) {
  if (clock.looks_daily && silence >= short_pause) return true;
  return now >= close + clock_grace && (closed_while_stale || clock.newest + silence >= close + clock_grace);
}

}  // namespace

std::vector<tick> due_clock_ticks(engine& estimator, const symbol_health& health, timestamp now, timestamp started) {
  std::vector<tick> due;
  for (symbol_id id = 0; id < estimator.symbols().names().size(); ++id) {
    const symbol_clock clock = estimator.clock_of(id);
    const duration silence = health.silence_of(id);
    std::optional<timestamp> reached;
    if (clock.held && confirms_held(clock, *clock.held, silence, now)) reached = clock.held;
    if (const std::optional<timestamp> close = clock.day_close;
        close && ends_day(clock, *close, silence, *close > started && health.is_stale(id), now)) {
      reached = close;
    }
    if (reached) due.push_back({.time = *reached, .symbol = id, .kind = tick_kind::clock});
  }
  return due;
}

}  // namespace tickfit
