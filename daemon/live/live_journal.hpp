#pragma once
#include "adapters/bus/feed_places.hpp"
#include "adapters/journal/journal_writer.hpp"
#include "adapters/settings/setting_list.hpp"
#include "tickfit/engine/settings.hpp"

namespace tickfit {

/// The daemon's side of --journal; without that setting it does nothing. Each event is recorded just
/// before the engine gets it. Only its making and `close` block, and only the event loop's thread may call it.
class live_journal {
public:
  /// Says how far the feeds have come, given the symbols of a block by number and name. Empty if no message has come
  /// since it was last asked.
  using place_teller =
      std::function<std::optional<feed_places>(std::span<const symbol_id>, std::span<const std::string>)>;

  /// Takes the folder, and records that a daemon starts. Throws data_error if another has it.
  live_journal(const setting_list& config, place_teller tell_places, segment_writer::disk_write disk);

  /// Ticks with no names of their own have the numbers of `symbols`.
  void record(const event& next, const symbol_table& symbols, block_phase phase = block_phase::live) {
    if (!writer_) return;
    if (phase != phase_) [[unlikely]]
      change_phase(phase);
    next.what == event::kind::ticks && !next.names ? gather(next.ticks, symbols.names()) : submit(next);
  }
  /// In the warm-up, the engine gets the ticks from there up to this start again.
  void record_rereading(block_place from);
  /// Sets what the next `settings` event is recorded with.
  void use_settings(const setting_list& config);
  /// Hands what has been gathered to the writer. Call it ten times a second.
  void flush();
  /// It is ready once all that has been recorded is written, or lost.
  [[nodiscard]] std::shared_future<journal_receipt> ask_for_receipt();
  /// Blocks until all that was recorded is on disk.
  void close();

  [[nodiscard]] bool is_on() const noexcept { return writer_ != nullptr; }
  [[nodiscard]] bool behind() const noexcept { return writer_ && writer_->behind(); }
  [[nodiscard]] journal_status status() const { return writer_ ? writer_->status() : journal_status{}; }
  /// How many ticks and other events it has recorded.
  [[nodiscard]] std::uint64_t events() const noexcept { return events_; }
  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_; }
  [[nodiscard]] std::uint64_t limit_bytes() const noexcept { return limit_bytes_; }
  [[nodiscard]] const std::string& packed_settings() const noexcept { return packed_settings_; }

  /// Whether another daemon has written in it, before `start`.
  [[nodiscard]] bool has_past() const noexcept { return start_.segment > 0; }
  [[nodiscard]] block_place start() const noexcept { return start_; }

  /// The last block that the daemons before wrote of their feeds' ticks.
  struct last_ticks {
    timestamp wall;                     ///< when those came
    std::optional<feed_places> places;  ///< empty before format 3
  };
  [[nodiscard]] std::optional<last_ticks> find_last_ticks() const;

private:
  void change_phase(block_phase phase);
  void gather(std::span<const tick> ticks, std::span<const std::string> names);
  void submit(const event& next);
  void submit_block(journal_record block);

  std::filesystem::path folder_;
  std::uint64_t limit_bytes_ = 0;
  std::string packed_settings_;
  place_teller tell_places_;
  std::unique_ptr<journal_writer> writer_;
  block_place start_;
  block_phase phase_ = block_phase::live;
  std::uint64_t events_ = 0;
  std::vector<tick> ticks_;  // of the open block
  std::vector<std::string> names_;
  std::vector<symbol_id> place_in_block_;  // by symbol
  std::vector<symbol_id> symbols_in_block_;
};

}  // namespace tickfit
