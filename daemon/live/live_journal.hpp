#pragma once
#include "adapters/settings/setting_list.hpp"
#include "adapters/journal/journal_writer.hpp"

namespace tickfit {

/// The daemon's side of --journal; without that setting it does nothing. Each event is recorded just
/// before the engine gets it. Only `resume` and `close` block, and only the event loop's thread may call it.
class live_journal {
public:
  /// Takes the folder. Throws data_error if another daemon has it.
  explicit live_journal(const setting_list& given);

  /// Feeds a fresh engine the journal's last two windows, calling `settle` after each block, and records the
  /// restart with its settings. The caller keeps the engine silent meanwhile, then calls `restate`.
  void resume(engine& fresh, const engine_settings& settings, const std::function<void()>& settle);

  /// The ticks' symbols are places in `names`, or stand-ins past its end.
  void record(std::span<const tick> ticks, std::span<const std::string> names) {
    if (writer_) gather(ticks, names);
  }
  void record_gap();
  /// After this, the symbol's number may come to stand for another name.
  void record_retirement(std::string_view name);
  void record_settings(const setting_list& given);

  /// Hands what has been gathered to the writer. Call it ten times a second.
  void flush();
  /// Blocks until all that was recorded is on disk.
  void close();

  [[nodiscard]] bool behind() const noexcept { return writer_ && writer_->behind(); }
  [[nodiscard]] journal_status status() const { return writer_ ? writer_->status() : journal_status{}; }

private:
  void gather(std::span<const tick> ticks, std::span<const std::string> names);
  void begin(journal_record::kind what);

  std::filesystem::path folder_;
  std::string first_settings_;
  std::unique_ptr<journal_writer> writer_;
  journal_record open_;                    // ticks or retirements
  std::vector<symbol_id> place_in_block_;  // by symbol
  std::vector<symbol_id> symbols_in_block_;
};

}  // namespace tickfit
