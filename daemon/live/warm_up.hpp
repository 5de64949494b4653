#pragma once
#include "adapters/journal/checkpoint_file.hpp"
#include "adapters/journal/warm_start.hpp"
#include "daemon/live/live_journal.hpp"
#include "daemon/live/live_settings.hpp"
#include "tickfit/runner/runner.hpp"

namespace tickfit {

/// Brings a starting daemon's engine to where the last one stopped: exactly, from a checkpoint of the same build and
/// the journal after it; else from a checkpoint's samples; else from the journal alone. What a replay could not work
/// out for itself is journalled.
class warm_up {
public:
  /// All must outlive it. `meanwhile` is called often, and may throw to end the work.
  warm_up(const live_settings& settings, event splits, live_journal& journal, runner& work,
          std::function<void()> meanwhile);

  /// The `history` may be null. The engine is left silent, for a `restored` event.
  void run(event_source* history, timestamp now);

  /// Since when each symbol that the journal knew has been silent. `last_heard` is when it last got a tick.
  [[nodiscard]] std::vector<stored_silence> silences(timestamp last_heard) const;
  /// Whether the next start would be quick and exact without a new checkpoint.
  [[nodiscard]] bool is_checkpointed() const noexcept { return is_checkpointed_; }

private:
  void restore();
  /// Each throws if the checkpoint is of no use.
  void go_on_from(checkpoint_reader& checkpoint);
  void refill_from(checkpoint_reader& checkpoint);
  void go_on_from_the_beginning();
  void refill_from_the_journal();
  /// Gives the engine the journal's events as the daemons before got them, and then the present settings.
  void catch_up(journal_mark from, const std::string& packed_settings, std::uint64_t least_serial);
  /// Gives it the ticks alone.
  void reread(block_place from);
  /// `earlier` are all the settings since the checkpoint, as a reload may have been cut short.
  void fill_windows_that_are_new(std::span<const engine_settings> earlier, symbol_set known = {});
  void read_history(event_source& history, timestamp now);
  void note_symbols(std::vector<stored_silence> silences);

  void take(const event& next);
  void record_and_take(const event& next);
  /// Starts the engine afresh, and lets it speak, as it did when it got the events that follow.
  void restart_with(const std::string& packed_settings);

  struct known_symbol {
    stored_silence silence;
    timestamp newest;  // its time at the checkpoint
  };

  const live_settings* settings_;
  live_journal* journal_;
  runner* runner_;
  engine* engine_;
  journal_past past_;
  event splits_;
  std::map<std::string, known_symbol> known_;
  std::string places_at_last_news_;  // packed, of the last block with a tick that was not late or repeated
  std::uint64_t ticks_read_ = 0;
  bool is_checkpointed_ = false;
  bool has_refilled_ = false;  // the journal says so, and a replay will start afresh here
};

/// The symbols that an engine has had ticks of, as far as it remembers.
[[nodiscard]] symbol_set symbols_known_to(engine& estimator);

}  // namespace tickfit
