#pragma once
#include "adapters/text/time_span.hpp"
#include "adapters/journal/record_reader.hpp"
#include "adapters/input/input_event.hpp"

namespace tickfit {

/// What an engine is fed of a stretch of journal when the settings are not the journal's to choose: the ticks, gaps
/// and retirements, with a gap for each restart.
class plain_events final : public event_source {
public:
  plain_events(record_reader records, time_span span) : records_(std::move(records)), span_(span) {}

  bool read(input_event& event) override;
  [[nodiscard]] const record_reader& records() const noexcept { return records_; }

private:
  record_reader records_;
  time_span span_;
  journal_record record_;
  bool any_tick_ = false;
};

/// What a restarting daemon feeds its engine: a stretch of journal, then a gap for the time that it was down.
class warm_up_events final : public event_source {
public:
  warm_up_events(record_reader records, time_span span) : events_(std::move(records), span) {}

  bool read(input_event& event) override;

private:
  plain_events events_;
  bool ended_ = false;
};

/// The events just as the daemon's engine got them, reloads and restarts included.
class daemon_events final : public event_source {
public:
  /// `settings` are those in force at the first record, packed.
  daemon_events(std::filesystem::path folder, record_reader records, time_span span, std::string settings);

  bool read(input_event& event) override;
  [[nodiscard]] const record_reader& records() const noexcept { return records_; }
  /// Whether a warm-up began in a segment that has since been deleted.
  [[nodiscard]] bool lacks_warm_up() const noexcept { return lacks_warm_up_; }

private:
  void begin_warm_up();

  std::filesystem::path folder_;
  record_reader records_;
  time_span span_;
  std::string settings_;
  journal_record record_;
  std::optional<warm_up_events> warm_up_;
  bool restarting_ = false;
  bool lacks_warm_up_ = false;
};

}  // namespace tickfit
