#include "adapters/journal/journal_events.hpp"

#include "adapters/settings/engine_config.hpp"
#include "adapters/settings/stored_settings.hpp"

#include <utility>

namespace tickfit {
namespace {

using record_kind = journal_record::kind;
using event_kind = input_event::kind;

/// Moves ticks, a gap or a retirement into the event. False for any other record.
bool take_plain(journal_record& record, time_span span, input_event& event) {
  switch (record.what) {
  case record_kind::ticks: event.what = event_kind::ticks; break;
  case record_kind::gap: event.what = event_kind::gap; break;
  case record_kind::retirement: event.what = event_kind::retirement; break;
  default: return false;
  }
  span.cut(record.ticks);
  event.ticks.swap(record.ticks);
  event.names.swap(record.names);
  event.names_afresh = true;
  return true;
}

void make_bare(input_event& event, event_kind what) {
  event.what = what;
  event.ticks.clear();
}

}  // namespace

bool plain_events::read(input_event& event) {
  while (records_.read(record_)) {
    if (record_.what == record_kind::restart && any_tick_) record_.what = record_kind::gap;
    any_tick_ = any_tick_ || !record_.ticks.empty();
    if (take_plain(record_, span_, event)) return true;
  }
  return false;
}

bool warm_up_events::read(input_event& event) {
  if (events_.read(event)) return true;
  make_bare(event, event_kind::gap);
  return !std::exchange(ended_, true);
}

daemon_events::daemon_events(std::filesystem::path folder, record_reader records, time_span span, std::string settings)
    : folder_(std::move(folder)), records_(std::move(records)), span_(span), settings_(std::move(settings)) {}

bool daemon_events::read(input_event& event) {
  if (warm_up_ && warm_up_->read(event)) return true;
  warm_up_.reset();
  if (std::exchange(restarting_, false)) {
    make_bare(event, event_kind::restored);
    return true;
  }
  while (records_.read(record_)) {
    if (take_plain(record_, span_, event)) return true;
    restarting_ = record_.what == record_kind::restart;
    // A head differs from what is in force only if the block that changed the settings is lost.
    const bool sets = restarting_ || record_.what == record_kind::settings ||
                      (record_.what == record_kind::head && record_.settings != settings_);
    if (!sets) continue;
    settings_ = record_.settings;
    event.settings = std::make_shared<const engine_settings>(resolve_engine(unpack_settings(settings_)));
    make_bare(event, restarting_ ? event_kind::restart : event_kind::settings);
    if (restarting_) begin_warm_up();
    return true;
  }
  return false;
}

void daemon_events::begin_warm_up() {
  if (record_.warm_from == journal_end) return;
  lacks_warm_up_ = lacks_warm_up_ || !std::filesystem::exists(segment_path(folder_, record_.warm_from.segment));
  warm_up_.emplace(record_reader(folder_, record_.warm_from, records_.place()), time_span{.to = span_.to});
}

}  // namespace tickfit
