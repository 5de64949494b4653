#pragma once

#include "adapters/journal/record_reader.hpp"
#include "adapters/text/time_span.hpp"

namespace tickfit {

/// The events of a stretch of journal.
class journal_events final : public event_source {
public:
  enum class mode : std::uint8_t {
    plain,    ///< for settings of the caller's choice: the ticks, gaps and retirements, with a gap for each restart
    warm_up,  ///< for a daemon that restarts: the same, and then a gap for the time that it was down
    daemon,   ///< just as the daemon's engine got them, with its reloads, restarts and warm-ups
  };

  /// For the mode `daemon`, `settings` are those in force at the first record, packed.
  journal_events(mode how, record_reader records, time_span span = {}, std::string settings = {})
      : mode_(how), records_(std::move(records)), span_(span), settings_(std::move(settings)) {}

  bool read(event& next) override;
  [[nodiscard]] const record_reader& records() const noexcept { return records_; }
  /// Whether a warm-up began in a segment that has since been deleted.
  [[nodiscard]] bool lacks_warm_up() const noexcept { return lacks_warm_up_; }

private:
  bool read_record(event& next);
  /// False if the record is no event in this mode.
  bool take_settings();
  void begin_warm_up();

  mode mode_;
  record_reader records_;
  time_span span_;
  std::string settings_;
  journal_record record_;
  std::unique_ptr<journal_events> warm_up_;
  std::optional<event> after_warm_up_;
  bool restarting_ = false;
  bool any_tick_ = false;
  bool ended_ = false;
  bool lacks_warm_up_ = false;
};

}  // namespace tickfit
