#pragma once

#include "adapters/journal/record_reader.hpp"
#include "adapters/text/time_span.hpp"

#include <deque>

namespace tickfit {

/// The events of a stretch of journal, in the order that the daemon's engine got them.
class journal_events final : public event_source {
public:
  enum class mode : std::uint8_t {
    plain,   ///< for settings of the caller's choice: the ticks, gaps and retirements
    daemon,  ///< all, with its reloads, restarts and warm-ups
  };

  /// For the mode `daemon`, `settings` are those in force at the first record, packed.
  journal_events(mode how, record_reader records, time_span span = {}, std::string settings = {})
      : mode_(how), records_(std::move(records)), span_(span), settings_(std::move(settings)) {}

  bool read(event& next) override;
  [[nodiscard]] const record_reader& records() const noexcept { return records_; }
  /// Packed: how far the feeds had come at the last record that it has read, if that says.
  [[nodiscard]] const std::string& feed_places() const noexcept { return record_.feed_places; }
  /// Whether a warm-up began in a segment that has since been deleted.
  [[nodiscard]] bool lacks_warm_up() const noexcept { return lacks_warm_up_; }
  /// Packed: those in force after the events that it has read.
  [[nodiscard]] const std::string& settings() const noexcept { return settings_; }

private:
  /// Adds the events of the next record to `ready_`. False at the end.
  bool read_record();
  void take_settings();
  void end_warm_up();
  void begin_rereading(block_place from, block_place until);
  /// False once that is over.
  bool reread(event& next);

  mode mode_;
  record_reader records_;
  time_span span_;
  std::string settings_;
  journal_record record_;
  std::deque<event> ready_;
  std::vector<event> early_;                   // wait for the end of the warm-up
  std::unique_ptr<journal_events> rereading_;  // comes after `ready_`
  bool rereading_ends_in_gap_ = false;
  block_place start_;  // of the last warm-up
  bool warming_ = false;
  bool any_tick_ = false;
  bool lacks_warm_up_ = false;
};

}  // namespace tickfit
