#include "adapters/input/daily_rows.hpp"

#include "adapters/input/record_decoder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tickfit {

bool all_at_midnight(std::span<const tick> ticks) {
  return std::ranges::all_of(
      ticks, [](const tick& each) { return each.time == std::chrono::floor<std::chrono::days>(each.time); });
}

duration shift_to_local_midnight(std::span<const tick> ticks) {
  using namespace std::chrono;
  constexpr duration furthest_east = 14h;
  constexpr duration zone_step = 15min;
  constexpr duration summer_time = 1h;
  constexpr std::size_t lead_of_sundays = 4;
  // London's winter midnights are those of UTC, and its summer ones come earlier.
  if (all_at_midnight(ticks)) return summer_time;
  std::size_t sundays = 0;
  std::size_t week_ends = 0;
  duration longest{};
  for (const tick& each : ticks) {
    const duration to_midnight = ceil<days>(each.time) - each.time;
    if (to_midnight == 0s || to_midnight > furthest_east || to_midnight % zone_step != 0s) continue;
    const weekday day{floor<days>(each.time)};
    sundays += std::size_t{day == Sunday};
    week_ends += std::size_t{day == Friday || day == Saturday};
    longest = std::max(longest, to_midnight);
  }
  return sundays > lead_of_sundays * week_ends ? longest + summer_time : 0s;
}

std::size_t daily_rows::apply(std::vector<tick>& ticks) {
  std::size_t kept = 0;
  for (const tick& each : ticks) {
    const bool is_close = each.kind != tick_kind::split;
    if (is_close && had_no_trade(each)) continue;
    tick& dated = ticks[kept];
    ++kept;
    if (&dated != &each) dated = each;
    if (is_close) dated.kind = keep_stamps_ ? tick_kind::price : tick_kind::daily;
    if (keep_stamps_) continue;
    if (dated.time != last_time_) last_date_ = dates_.date_of(dated.time);
    last_time_ = dated.time;
    dated.time = last_date_;
  }
  const std::size_t dropped = ticks.size() - kept;
  ticks.resize(kept);
  return dropped;
}

inline bool daily_rows::had_no_trade(const tick& next) {
  if (next.symbol >= unwanted_symbol) return false;
  const std::size_t slot = contract_table::slot_of(next.symbol);
  if (slot >= closes_.size()) closes_.resize(slot + 1, NAN);
  const double before = std::exchange(closes_[slot], next.price);
  return next.kind == no_volume_kind && next.price == before;
}

}  // namespace tickfit
