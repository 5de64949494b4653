#pragma once
#include "tickfit/engine/lanes.hpp"
#include "tickfit/engine/settings.hpp"

#include <memory>
#include <span>
#include <string_view>

namespace tickfit {

/// What became of the ticks. Those not counted under a reason were used. `nonpositive` and `closed`
/// count a tick once for each series that it was meant for.
struct tick_counts {
  std::uint64_t ticks = 0;        ///< all that were pushed
  std::uint64_t late = 0;         ///< older than their symbol's newest
  std::uint64_t repeated = 0;     ///< a bar with the time and price of the one before
  std::uint64_t wild_time = 0;    ///< leapt ahead in time, and the next tick came back
  std::uint64_t invalid = 0;      ///< a price that is not `usable`, or a time out of range
  std::uint64_t nonpositive = 0;  ///< a price at or below zero, where a logarithm is taken
  std::uint64_t closed = 0;       ///< outside a series' trading hours
  std::uint64_t unwanted = 0;     ///< of a symbol that no series uses
  std::uint64_t refused = 0;      ///< of a symbol past `max_symbols`

  [[nodiscard]] tick_counts operator-(const tick_counts& earlier) const noexcept;
};

/// Turns one ordered stream of ticks into estimates: a router hands each tick to the series that use
/// it, each samples it, and its fits accumulate and solve. It has no clock, so the same ticks give the
/// same bytes however they are timed or batched. It allocates only when a symbol is new, or to keep a
/// window of all samples. Not thread-safe.
class engine {
public:
  /// The sink, and any lanes, must outlive the engine. Throws std::invalid_argument if a setting is impossible.
  engine(engine_settings settings, estimate_sink& sink, series_lanes* lanes = nullptr);
  ~engine();
  engine(engine&&) noexcept;
  engine& operator=(engine&&) noexcept;

  /// The number for ticks of this symbol, whose series is made on first sight.
  /// It may be `no_symbol` or `unwanted_symbol`, whose ticks are only counted.
  symbol_id symbol(std::string_view name);

  void push(std::span<const tick> ticks);
  void push(const tick& one) { push({&one, 1}); }

  /// Notes that ticks of unknown symbols were lost; estimates are flagged while their windows span this.
  void mark_gap();

  /// Each series with a sample gives an estimate now, flagged `restored`, with the `seq` of its last solve,
  /// and tells again of its alerts that are on.
  void restate();

  /// Shows a series to its sink's `described`, if it exists and has a window. No estimate is changed by this.
  void describe(std::size_t series_index);

  /// Forgets a symbol and its own series, which frees its place and its number. Legs stay.
  void retire(std::string_view symbol);

  /// Series whose settings are unchanged keep their windows; the others start afresh. Every symbol's number
  /// must be asked for again. Throws std::invalid_argument, and changes nothing, if a setting is impossible.
  void reconfigure(engine_settings settings);

  /// Ends the input: each series with a sample gives one closing estimate.
  void finish();

  [[nodiscard]] tick_counts counts() const noexcept;
  [[nodiscard]] std::size_t series_count() const noexcept;
  [[nodiscard]] std::vector<std::string> symbol_names() const;

private:
  class router;
  std::unique_ptr<router> router_;
};

}  // namespace tickfit
