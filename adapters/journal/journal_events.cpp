#include "adapters/journal/journal_events.hpp"

#include "adapters/settings/engine_config.hpp"
#include "adapters/settings/stored_settings.hpp"

#include <utility>

namespace tickfit {

bool journal_events::read(event& next) {
  while (ready_.empty()) {
    if (reread(next)) return true;
    if (!read_record()) break;
  }
  if (ready_.empty()) return false;
  record_.ticks.swap(next.ticks);  // Its room is used again.
  next = std::move(ready_.front());
  ready_.pop_front();
  return true;
}

bool journal_events::reread(event& next) {
  if (!rereading_) return false;
  journal_events& past = *rereading_;
  for (bool more = true; more && past.ready_.empty();) more = past.read_record();
  if (!past.ready_.empty()) {
    next = std::move(past.ready_.front());
    past.ready_.pop_front();
    return true;
  }
  rereading_.reset();
  next = {event::kind::gap};
  return rereading_ends_in_gap_;
}

bool journal_events::read_record() {
  if (!records_.read(record_)) {
    end_warm_up();
    return false;
  }
  // A head differs from what is in force only if the block that changed the settings is lost.
  if (record_.is_head && (mode_ == mode::plain || record_.packed_settings == settings_)) return true;
  if (record_.phase == block_phase::live) end_warm_up();
  if (record_.has_settings()) {
    take_settings();
  } else if (record_.warm_from != journal_end) {
    begin_rereading(record_.warm_from, start_);
  } else if (record_.what != event::kind::samples || mode_ == mode::daemon) {
    any_tick_ = any_tick_ || !record_.ticks.empty();
    span_.cut(record_.ticks);
    event made{record_.what, std::move(record_.ticks), record_.names, nullptr, record_.older};
    record_.phase == block_phase::early ? early_.push_back(std::move(made)) : ready_.push_back(std::move(made));
  }
  return true;
}

void journal_events::take_settings() {
  const event::kind what = record_.what;
  const bool is_start = what != event::kind::settings && record_.phase == block_phase::live;
  if (is_start) {
    warming_ = true;
    start_ = records_.place();
  }
  if (mode_ == mode::plain) {
    // Before format 3 a daemon did not note whether it had missed ticks.
    if (is_start && what == event::kind::restart && any_tick_) ready_.push_back({event::kind::gap});
    return;
  }
  if (what == event::kind::resume) ready_.push_back({what});
  if (what == event::kind::resume && record_.packed_settings == settings_) return;
  settings_ = record_.packed_settings;
  auto resolved = std::make_shared<const engine_settings>(resolve_engine(unpack_settings(settings_)));
  ready_.push_back({what == event::kind::restart ? what : event::kind::settings, {}, {}, std::move(resolved)});
  if (record_.warm_from == journal_end) return;
  begin_rereading(record_.warm_from, records_.place());
  rereading_ends_in_gap_ = true;
}

void journal_events::end_warm_up() {
  if (warming_ && mode_ == mode::daemon) ready_.push_back({event::kind::restored});
  warming_ = false;
  std::ranges::move(early_, std::back_inserter(ready_));
  early_.clear();
}

void journal_events::begin_rereading(block_place from, block_place until) {
  if (mode_ == mode::plain) return;
  const std::filesystem::path& folder = records_.folder();
  lacks_warm_up_ = lacks_warm_up_ || !std::filesystem::exists(segment_path(folder, from.segment));
  rereading_ =
      std::make_unique<journal_events>(mode::plain, record_reader(folder, from, until), time_span{.to = span_.to});
  rereading_ends_in_gap_ = false;
}

}  // namespace tickfit
