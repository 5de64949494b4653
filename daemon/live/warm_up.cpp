#include "daemon/live/warm_up.hpp"

#include "adapters/bus/feed_places.hpp"
#include "adapters/journal/backfill.hpp"
#include "adapters/journal/journal_events.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/settings/stored_settings.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/live/history.hpp"
#include "daemon/live/live_log.hpp"

#include <fmt/core.h>

namespace tickfit {
namespace {

engine_settings unpacked_engine(const std::string& packed_settings) {
  return resolve_engine(unpack_settings(packed_settings));
}

event settings_event(event::kind what, engine_settings settings) {
  return {what, {}, {}, std::make_shared<const engine_settings>(std::move(settings))};
}

event samples_event(stored_series stored) {
  return {.what = event::kind::samples, .older = std::make_shared<const stored_series>(std::move(stored))};
}

std::uint64_t news_in(const tick_counts& counts) noexcept {
  return counts.ticks - counts.late - counts.repeated;
}

/// Hands over a checkpoint's entries, and unpacks the next ones on another thread meanwhile.
template <class Take> void for_each_entry(checkpoint_reader& checkpoint, Take take) {
  constexpr std::size_t entries_at_once = 16;
  bool has_more = true;
  std::vector<checkpoint_entry> next;
  const auto read_some = [&] {
    while (has_more && next.size() < entries_at_once) {
      std::optional<checkpoint_entry> entry = checkpoint.next();
      has_more = entry.has_value();
      if (entry) next.push_back(*std::move(entry));
    }
  };
  thread_pool reader(1);
  for (read_some(); !next.empty();) {
    std::vector<checkpoint_entry> present = std::exchange(next, {});
    early_job reading(&reader, read_some);
    for (checkpoint_entry& each : present) take(each);
    reading.finish();
  }
}

/// Whether the journal has all that this release's daemons have got since the first of them began.
bool is_whole_and_current(const journal_past& past) {
  const std::optional<located_block> first = block_reader(past.folder, {}, past.until).next();
  return first && first->header.serial == 0 && first->header.what == block_kind::restart &&
         first->header.version == block_header::current_version;
}

}  // namespace

symbol_set symbols_known_to(engine& estimator) {
  symbol_set known;
  for (const std::string& name : estimator.symbol_names()) {
    const symbol_clock clock = estimator.clock_of(estimator.symbols().find(name));
    if (clock.held || in_range(clock.newest)) known.insert(name);
  }
  for (const std::string& name : estimator.shelved_names()) known.insert(name);
  return known;
}

warm_up::warm_up(const live_settings& settings, event splits, live_journal& journal, runner& work,
                 std::function<void()> meanwhile)
    : settings_(&settings), journal_(&journal), runner_(&work), engine_(&work.first_engine()),
      past_{journal.folder(), journal.start(), std::move(meanwhile)}, splits_(std::move(splits)) {}

void warm_up::run(event_source* history, timestamp now) {
  runner_->set_muted(true);
  runner_->set_policy(solve_policy::none);
  if (journal_->has_past()) {
    restore();
  } else {
    take(settings_event(event::kind::restart, settings_->engine));
    if (journal_->is_on()) note(fmt::format("journal in {}; it has no ticks yet", printable(past_.folder.string())));
  }
  if (!splits_.ticks.empty()) record_and_take(splits_);
  if (history != nullptr) read_history(*history, now);
  runner_->set_muted(false);
}

void warm_up::restore() {
  const std::string folder = printable(past_.folder.string());
  for (const std::filesystem::path& path : list_checkpoints(past_.folder)) {
    try {
      checkpoint_reader checkpoint(path);
      const bool is_exact = checkpoint.head().build == this_build() && !has_refilled_;
      is_exact ? go_on_from(checkpoint) : refill_from(checkpoint);
      note(fmt::format("journal in {}; warm from {}checkpoint {} and the {} after it", folder,
                       is_exact ? "" : "the samples of another build's ", path.stem().string(),
                       counted(ticks_read_, "tick")));
      return;
    } catch (const std::exception& error) {
      note(fmt::format("{}: is passed over: {}", printable(path.string()), error.what()));
      is_checkpointed_ = false;
      known_.clear();
    }
  }
  !has_refilled_&& is_whole_and_current(past_) ? go_on_from_the_beginning() : refill_from_the_journal();
  note(fmt::format("journal in {}; {}", folder,
                   ticks_read_ > 0 ? "warm from its last " + counted(ticks_read_, "tick") : "it has no ticks yet"));
}

void warm_up::restart_with(const std::string& packed_settings) {
  take(settings_event(event::kind::restart, unpacked_engine(packed_settings)));
  take({event::kind::resume});
  take({event::kind::restored});
}

void warm_up::go_on_from(checkpoint_reader& checkpoint) {
  checkpoint_head& head = checkpoint.head();
  restart_with(head.packed_settings);
  engine_->load(head.engine);
  for_each_entry(checkpoint, [this](checkpoint_entry& entry) {
    entry.shelved ? engine_->load_shelved(*std::move(entry.shelved), std::move(entry.series))
                  : engine_->load_series(std::move(entry.series));
    runner_->drain_all_but_slow();
    past_.meanwhile();
  });
  note_symbols(std::move(head.silences));
  is_checkpointed_ = true;
  catch_up(head.from, head.packed_settings, checkpoint.end_serial());
}

void warm_up::go_on_from_the_beginning() {
  restart_with(journal_->packed_settings());
  catch_up({}, journal_->packed_settings(), 0);
}

void warm_up::catch_up(journal_mark from, const std::string& packed_settings, std::uint64_t least_serial) {
  record_reader records(past_.folder, from.place, past_.until, log_line);
  records.expect(from.serial);
  journal_events events(journal_events::mode::daemon, std::move(records), {}, packed_settings);
  ticks_read_ = 0;
  std::vector<engine_settings> earlier{unpacked_engine(packed_settings)};
  for (event next; events.read(next); ticks_read_ += next.ticks.size()) {
    if (next.settings && std::ranges::count(earlier, *next.settings) == 0) earlier.push_back(*next.settings);
    const std::uint64_t news_before = news_in(engine_->counts());
    take(next);
    if (news_in(engine_->counts()) > news_before) places_at_last_news_ = events.feed_places();
  }

  take({event::kind::resume});
  if (events.records().next_serial() < least_serial || events.records().missing() > 0) {
    note("the journal lacks some ticks from after that point, so estimates are flagged gap");
    is_checkpointed_ = false;
    record_and_take({event::kind::gap});
  }
  // The start's own block tells a replay of this change.
  const bool has_changed = events.settings() != journal_->packed_settings();
  if (has_changed) take(settings_event(event::kind::settings, settings_->engine));
  if (!has_changed && earlier.size() == 1) return;
  is_checkpointed_ = false;
  fill_windows_that_are_new(earlier);
}

void warm_up::refill_from(checkpoint_reader& checkpoint) {
  checkpoint_head& head = checkpoint.head();
  const engine_settings before = unpacked_engine(head.packed_settings);
  has_refilled_ = true;
  record_and_take(settings_event(event::kind::restart, settings_->engine));
  symbol_set stored;
  for_each_entry(checkpoint, [&](checkpoint_entry& entry) {
    stored.insert(entry.series.stored.name);
    record_and_take(samples_event(std::move(entry.series.stored)));
  });
  if (!head.engine.splits.ticks.empty()) record_and_take(head.engine.splits);
  note_symbols(std::move(head.silences));
  reread(head.from.place);
  for (const engine_snapshot::symbol& each : head.engine.symbols) stored.insert(each.name);
  fill_windows_that_are_new({&before, 1}, std::move(stored));
}

void warm_up::refill_from_the_journal() {
  const std::optional<block_place> start = find_warm_start(past_, settings_->engine);
  record_and_take(settings_event(event::kind::restart, settings_->engine));
  ticks_read_ = 0;
  if (start) reread(*start);
}

void warm_up::reread(block_place from) {
  journal_->record_rereading(from);
  journal_events events(journal_events::mode::plain, {past_.folder, from, past_.until, log_line});
  ticks_read_ = 0;
  for (event next; events.read(next); ticks_read_ += next.ticks.size()) take(next);
}

void warm_up::fill_windows_that_are_new(std::span<const engine_settings> earlier, symbol_set known) {
  known.merge(symbols_known_to(*engine_));
  backfill wanted(settings_->engine, settings_->engine, known, splits_);
  for (const engine_settings& before : earlier) wanted.also_cover({before, settings_->engine, known, {}});
  if (wanted.empty()) return;
  for (stored_series& each : wanted.read(past_)) record_and_take(samples_event(std::move(each)));
}

void warm_up::read_history(event_source& history, timestamp now) {
  std::map<std::string, timestamp> journalled;  // up to when, by symbol
  for (const std::string& name : engine_->symbol_names())
    journalled[name] = engine_->clock_of(engine_->symbols().find(name)).newest;
  const std::uint64_t before = engine_->counts().ticks;
  for (event next; history.read(next);) {
    if (next.what != event::kind::ticks) continue;
    drop_journalled(next, journalled);
    reopen_today(next, settings_->engine, now);
    record_and_take(next);
  }
  const std::uint64_t taken = engine_->counts().ticks - before;
  is_checkpointed_ = is_checkpointed_ && taken == 0;
  note("warm from " + counted(taken, "tick") + " of history");
}

void warm_up::take(const event& next) {
  engine_->apply(next);
  runner_->drain_all_but_slow();
  past_.meanwhile();
}

void warm_up::record_and_take(const event& next) {
  while (journal_->behind()) {
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
    past_.meanwhile();
  }
  journal_->record(next, engine_->symbols(), block_phase::warm_up);
  take(next);
}

void warm_up::note_symbols(std::vector<stored_silence> silences) {
  for (stored_silence& each : silences) {
    const timestamp newest = engine_->clock_of(engine_->symbols().find(each.symbol)).newest;
    const std::string symbol = each.symbol;
    known_[symbol] = {std::move(each), newest};
  }
}

/// The journal does not say when each tick came. One that came after the checkpoint is taken to have come as long
/// before the last as its time says.
std::vector<stored_silence> warm_up::silences(timestamp last_heard) const {
  // Ticks that were all skipped ended no silence.
  if (const std::optional<feed_places> news = unpack_feed_places(places_at_last_news_))
    last_heard = std::min(last_heard, news->wall);
  const auto newest_of = [this](const std::string& name) {
    const symbol_clock clock = engine_->clock_of(engine_->symbols().find(name));
    return std::max(clock.newest, clock.held.value_or(timestamp::min()));
  };
  const std::vector<std::string> names = engine_->symbol_names();
  timestamp newest = earliest_time;
  for (const std::string& name : names) newest = std::max(newest, newest_of(name));
  std::vector<stored_silence> all;
  all.reserve(names.size());
  for (const std::string& name : names) {
    const auto found = known_.find(name);
    stored_silence& silence =
        all.emplace_back(found != known_.end() ? found->second.silence : stored_silence{name, last_heard});
    const timestamp own = newest_of(name);
    if (found == known_.end() || own == found->second.newest || !in_range(own)) continue;
    constexpr duration longest = std::chrono::days{3650};
    silence.since = std::max(silence.since, last_heard - (std::min(newest, own + longest) - own));
  }
  return all;
}

}  // namespace tickfit
