#pragma once
#include <chrono>
#include <cstdint>

namespace tickfit {

using duration = std::chrono::nanoseconds;
/// UTC.
using timestamp = std::chrono::sys_time<duration>;

/// Times outside [1700, 2250) are refused, which keeps sums of times and gaps from overflowing.
inline constexpr timestamp earliest_time = std::chrono::sys_days{std::chrono::year{1700} / 1 / 1};
inline constexpr timestamp latest_time = std::chrono::sys_days{std::chrono::year{2250} / 1 / 1};

[[nodiscard]] constexpr bool in_range(timestamp time) noexcept {
  return time >= earliest_time && time < latest_time;
}

/// A symbol's number: 0, 1, ... in order of first appearance.
using symbol_id = std::uint32_t;
/// Stand-ins for a symbol past the limit, and for one that no series uses.
inline constexpr symbol_id no_symbol = UINT32_MAX;
inline constexpr symbol_id unwanted_symbol = no_symbol - 1;

/// What a tick says. The numbers are part of the batch and journal formats.
enum class tick_kind : std::uint8_t {
  price = 0,
  daily = 1,  ///< the close of a whole day, whose date `time` gives as midnight UTC
  /// No price: from `time` on, one share has become `price` shares. Midnight UTC stands for the start of that date's
  /// session, and `earliest_time` for the symbol's next tick.
  split = 2,
  clock = 3,  ///< no price: a daemon found that the symbol's time had reached `time`, with no tick
};

struct tick {
  timestamp time;
  double price = 0;
  symbol_id symbol = 0;
  bool after_gap = false;  ///< ticks of this symbol were lost just before this one
  tick_kind kind = tick_kind::price;
  bool after_roll = false;  ///< it is the first price of another futures contract

  [[nodiscard]] bool has_price() const noexcept { return kind <= tick_kind::daily; }
};

}  // namespace tickfit
