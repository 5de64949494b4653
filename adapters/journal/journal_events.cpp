#include "adapters/journal/journal_events.hpp"

#include "adapters/settings/engine_config.hpp"
#include "adapters/settings/stored_settings.hpp"

#include <utility>

namespace tickfit {

bool journal_events::read(event& next) {
  if (after_warm_up_) {
    next = *std::move(after_warm_up_);
    after_warm_up_.reset();
    return true;
  }
  if (warm_up_ && warm_up_->read_record(next)) return true;
  warm_up_.reset();
  const bool was_restarting = restarting_;
  const bool any = read_record(next);
  if (!was_restarting || (any && record_.is_history)) {
    restarting_ = was_restarting || (any && next.what == event::kind::restart);
    return any;
  }
  // Only the record after a history shows that it is over.
  restarting_ = any && next.what == event::kind::restart;
  if (any) after_warm_up_ = std::move(next);
  next = {event::kind::restored};
  return true;
}

bool journal_events::read_record(event& next) {
  while (records_.read(record_)) {
    const bool has_settings = record_.what == event::kind::settings || record_.what == event::kind::restart;
    if (has_settings && !take_settings()) continue;
    any_tick_ = any_tick_ || !record_.ticks.empty();
    span_.cut(record_.ticks);
    next.what = record_.what;
    next.ticks.swap(record_.ticks);
    next.names = record_.names;
    next.settings = std::move(record_.settings);
    return true;
  }
  const bool owes_gap = mode_ == mode::warm_up && !ended_;
  ended_ = true;
  next = {event::kind::gap};
  return owes_gap;
}

bool journal_events::take_settings() {
  const bool restarts = record_.what == event::kind::restart;
  if (mode_ != mode::daemon) {
    record_.what = event::kind::gap;
    return restarts && any_tick_;
  }
  // A head differs from what is in force only if the block that changed the settings is lost.
  if (record_.is_head && record_.packed_settings == settings_) return false;
  settings_ = record_.packed_settings;
  record_.settings = std::make_shared<const engine_settings>(resolve_engine(unpack_settings(settings_)));
  if (restarts && record_.warm_from != journal_end) begin_warm_up();
  return true;
}

void journal_events::begin_warm_up() {
  const std::filesystem::path& folder = records_.folder();
  lacks_warm_up_ = lacks_warm_up_ || !std::filesystem::exists(segment_path(folder, record_.warm_from.segment));
  warm_up_ = std::make_unique<journal_events>(mode::warm_up, record_reader(folder, record_.warm_from, records_.place()),
                                              time_span{.to = span_.to});
}

}  // namespace tickfit
