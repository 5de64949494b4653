#pragma once
#include "adapters/journal/journal_writer.hpp"
#include "adapters/settings/setting_list.hpp"
#include "tickfit/engine/settings.hpp"

namespace tickfit {

/// The daemon's side of --journal; without that setting it does nothing. Each event is recorded just
/// before the engine gets it. Only a restart and `close` block, and only the event loop's thread may call it.
class live_journal {
public:
  /// Takes the folder. Throws data_error if another daemon has it.
  explicit live_journal(const setting_list& config);

  /// Gives `apply` the first events of a restart: the restart itself, and the journal's last two windows.
  void resume(const engine_settings& settings, const std::function<void(const event&)>& apply);
  /// For the ticks that a warm-up has after those. It waits for the disk if need be.
  void record_history(const event& next);
  /// Ticks with no names of their own have the numbers of `symbols`.
  void record(const event& next, const symbol_table& symbols) {
    if (writer_) next.what == event::kind::ticks && !next.names ? gather(next.ticks, symbols.names()) : submit(next);
  }
  /// Sets what the next `settings` event is recorded with.
  void use_settings(const setting_list& config);
  /// Hands what has been gathered to the writer. Call it ten times a second.
  void flush();
  /// Blocks until all that was recorded is on disk.
  void close();

  [[nodiscard]] bool behind() const noexcept { return writer_ && writer_->behind(); }
  [[nodiscard]] journal_status status() const { return writer_ ? writer_->status() : journal_status{}; }

private:
  void gather(std::span<const tick> ticks, std::span<const std::string> names);
  void submit(const event& next);

  std::filesystem::path folder_;
  std::string packed_settings_;
  std::unique_ptr<journal_writer> writer_;
  bool in_history_ = false;
  std::vector<tick> ticks_;  // of the open block
  std::vector<std::string> names_;
  std::vector<symbol_id> place_in_block_;  // by symbol
  std::vector<symbol_id> symbols_in_block_;
};

}  // namespace tickfit
