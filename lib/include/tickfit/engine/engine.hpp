#pragma once

#include "tickfit/core/event.hpp"
#include "tickfit/core/symbol_table.hpp"
#include "tickfit/engine/scheduler.hpp"
#include "tickfit/engine/settings.hpp"
#include "tickfit/engine/snapshot.hpp"

#include <map>

namespace tickfit {

class series_shelf;
class symbol_stream;
struct announced_split;
struct symbol_route;

/// What became of the ticks. Those not counted under a reason were used. `nonpositive` and `closed`
/// count a tick once if any of its series skipped it.
struct tick_counts {
  std::uint64_t ticks = 0;          ///< all that were pushed
  std::uint64_t late = 0;           ///< older than their symbol's newest
  std::uint64_t repeated = 0;       ///< a copy of the newest bar, or of the newest tick at the end of a resend
  std::uint64_t wild_time = 0;      ///< leapt ahead in time, and later ticks came back
  std::uint64_t invalid = 0;        ///< a price that is not `usable`, or a time out of range
  std::uint64_t nonpositive = 0;    ///< a price at or below zero, where a logarithm is taken
  std::uint64_t closed = 0;         ///< outside a series' trading hours
  std::uint64_t unwanted = 0;       ///< of a symbol that no series uses
  std::uint64_t refused = 0;        ///< of a symbol past `max_symbols`
  std::uint64_t unused_splits = 0;  ///< announced splits that the prices did not show, or that came too late
};

/// Where one symbol's time stands, for a caller that has a wall clock. It may move it on with a `clock` tick.
struct symbol_clock {
  timestamp newest = timestamp::min();
  std::optional<timestamp> held = {};       ///< the time of a tick that waits for the next to confirm it
  bool held_is_far = false;                 ///< that is the symbol's first, or would follow a break
  std::optional<timestamp> day_close = {};  ///< of a trading day that is under way
  bool looks_daily = false;                 ///< its newest tick seems to be a daily bar, though it does not say so
  std::uint64_t used = 0;                   ///< grows with each tick that is not skipped
};

/// Turns one ordered stream of events into estimates. It hands each tick to the series that use it, each
/// samples it, and its fits accumulate and solve. It has no clock, so the same events give the same bytes
/// however they are timed or batched. On ordinary ticks it allocates only when a symbol is new, or to keep a
/// window of all samples. Not thread-safe.
class engine {
public:
  /// The sink or scheduler must outlive the engine. Throws std::invalid_argument if a setting is impossible.
  engine(engine_settings settings, estimate_sink& sink);
  engine(engine_settings settings, series_scheduler& scheduler);
  ~engine();
  engine(engine&&) noexcept;
  engine& operator=(engine&&) noexcept;

  /// Takes the next event. Each of the calls from `push` to `finish` does the same for one kind.
  void apply(const event& next);

  void push(std::span<const tick> ticks);
  void push(const tick& one) { push({&one, 1}); }
  /// Notes that ticks of unknown symbols were lost; estimates are flagged while their windows span this.
  void mark_gap();
  /// Ends a symbol's own series, and frees its number. Legs stay. Should it come back, it has its window again, unless
  /// 16 million samples of other series have gone since.
  void retire(std::string_view symbol);
  /// A series keeps its samples unless the new settings would give other ones, and each of its stages keeps its state
  /// unless its own settings change. A changed series restates its estimates. A symbol keeps its number while it is
  /// chosen. Throws std::invalid_argument, and changes nothing, if a setting is impossible.
  void reconfigure(engine_settings settings);
  /// Each series with a sample gives an estimate now, flagged `restored`, with the `seq` of its last solve,
  /// and tells again of its alerts that are on.
  void restate();
  /// Ends the input: each series with a sample gives one closing estimate. A symbol's open sample is lost, unless
  /// that symbol has reached its time, or `reached` has.
  void finish(std::optional<timestamp> reached = std::nullopt);

  /// The number for ticks of this symbol, whose series is made now if it is new.
  /// It may be `no_symbol` or `unwanted_symbol`, whose ticks are only counted.
  symbol_id symbol(std::string_view name);
  /// A decoder may add names here, and must erase none. Their series are made at their first ticks.
  [[nodiscard]] symbol_table& symbols() noexcept { return symbols_; }
  [[nodiscard]] symbol_clock clock_of(symbol_id id);
  /// Shows a series to its sink's `described`, if it exists and has a window. No estimate is changed by this.
  void describe(std::size_t series_index);

  /// Saves all but the insides of its series. Events may go on while those are saved, in any order, provided that they
  /// are only ticks and gaps.
  [[nodiscard]] engine_snapshot begin_snapshot();
  [[nodiscard]] pending_snapshot save_series(std::size_t series_index);
  /// For an engine that has just been restarted with the same settings, in the same build. After each series is loaded
  /// too, it must get the events since the snapshot began. Each throws std::runtime_error if the state does not fit.
  void load(const engine_snapshot& saved);
  void load_series(series_snapshot saved);
  void load_shelved(shelved_series gone, series_snapshot saved);
  /// Gives the symbols of another table, which must choose the same ones, the numbers that they have there.
  void adopt_numbers(const symbol_table& numbered);

  /// The ticks of a restart's warm-up are left out, once it is over.
  [[nodiscard]] tick_counts counts() const noexcept { return *counts_; }
  void reset_counts() noexcept { *counts_ = {}; }
  [[nodiscard]] std::size_t series_count() const noexcept { return series_.size(); }
  /// Those that a series uses, sorted.
  [[nodiscard]] std::vector<std::string> symbol_names() const;
  /// Of the series that have gone, and whose windows it still has.
  [[nodiscard]] std::vector<std::string> shelved_names() const;

private:
  /// A series, and the worker that runs its tasks.
  struct placed_series {
    std::unique_ptr<series> owned;
    std::uint32_t worker = 0;
  };

  enum class departure : std::uint8_t { silent, unchosen, succeeded };

  void push(const tick& next, symbol_id id);
  void push_named(const event& next);
  /// For a split or a clock tick.
  void take_notice(const tick& next, std::string_view symbol);
  void tell(series& target, std::uint32_t worker, series_task::action what);
  void tell_all(series_task::action what);
  void restart(const engine_settings& settings);
  void resume();

  /// Returns `id` once its ticks have a series to go to, and otherwise the stand-in that they count as.
  symbol_id activate(symbol_id id);
  /// `stream` is that of a symbol's own series.
  symbol_route add_series(const std::string& name, const series_settings& settings, const composite_settings* legs,
                          symbol_stream* stream);
  void remove(placed_series gone, series_task::action how);
  void set_aside_unchanged(const std::map<std::string, std::unique_ptr<symbol_stream>>& streams);
  [[nodiscard]] symbol_id open_stream(symbol_id id);
  void link_benchmarks();
  [[nodiscard]] bool is_leg(std::string_view symbol) const noexcept;
  void add_composite(const composite_settings& made);
  /// Keeps the splits that a stream has yet to apply for the one that will take its place.
  void keep_splits(const symbol_stream& going, const std::string& symbol);

  void send_errand(series& target, std::uint32_t worker, series_errand job);
  template <class Save> pending_snapshot ask_for_snapshot(const placed_series& saved, const Save& save);
  /// Retires a series, and keeps its window. `stream` is that of a symbol's own.
  void shelve(placed_series gone, symbol_stream* stream, departure why, const series_settings* successor = nullptr);
  void take_over(const symbol_route& to, const shelved_series& before, bool restates);
  void add_samples(const stored_series& older);
  /// Null if there is no such series.
  [[nodiscard]] const symbol_route* route_to(std::string_view name) const;

  estimate_sink* sink_ = nullptr;  // one of these two
  series_scheduler* scheduler_ = nullptr;
  std::shared_ptr<const engine_settings> settings_;
  symbol_table symbols_;
  std::vector<std::unique_ptr<symbol_stream>> streams_;  // by symbol; null until a series uses it
  std::map<std::string, std::vector<announced_split>, std::less<>> early_splits_;  // of symbols with no stream
  std::size_t active_symbols_ = 0;
  name_list event_names_;  // of the last event, with the number of each that has been looked up
  std::vector<symbol_id> event_symbols_;
  std::map<std::size_t, placed_series> series_;                  // by index
  std::vector<std::size_t> unlinked_;                            // those that do not yet hear from their benchmark
  std::map<std::string, placed_series, std::less<>> set_aside_;  // only while it is reconfigured
  bool reconfiguring_ = false;
  std::unique_ptr<series_shelf> shelf_;
  std::shared_ptr<drift_store> tables_;
  std::size_t series_made_ = 0;
  std::unique_ptr<tick_counts> counts_ = std::make_unique<tick_counts>();  // The streams point at it.
  std::optional<tick_counts> counts_at_restart_;                           // only during a warm-up
  bool goes_on_exactly_ = false;                                           // that warm-up began with `resume`
};

}  // namespace tickfit
