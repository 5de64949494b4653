#include "daemon/live/live_service.hpp"

#include "adapters/bus/connection_limit.hpp"
#include "adapters/input/actions.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/live/market_clock.hpp"
#include "daemon/live/run_id.hpp"
#include "daemon/live/warm_up.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

/// A feed that has not run dry for this long is arriving faster than it is handled.
constexpr auto overload_after = 200ms;
/// Waking ZeroMQ's thread costs more than a solve. So while more ticks wait, estimates go out together, at this
/// interval.
constexpr auto burst_publish_interval = 100us;
/// Reading the clock costs as much as decoding a tick, so a run of this many shares one reading.
constexpr std::size_t ticks_per_clock_reading = 16;

std::vector<bool> which_are_bound(std::span<const feed_input> feeds) {
  std::vector<bool> bound;
  for (const feed_input& feed : feeds) bound.push_back(feed.address.bind);
  return bound;
}

/// Lowers `max_symbols` to what memory holds, or throws as `memory_plan` does.
memory_plan fit_in_memory(engine_settings& settings, std::span<const std::string> symbols = {},
                          std::uint64_t in_use = 0) {
  memory_plan plan(settings, symbols, in_use);
  settings.max_symbols = plan.most_symbols();
  if (const std::optional<std::string> warning = plan.warning()) note(*warning);
  return plan;
}

}  // namespace

live_service::live_service(live_settings settings, event_source* history, zmq::context_t& context, web_link& web,
                           std::function<void()> wake, const live_clock& clock)
    : settings_(std::move(settings)), memory_(fit_in_memory(settings_.engine)), web_(&web), run_(new_run_id()),
      clock_(&clock), early_(std::make_unique<early_input>(symbol_table())),
      journal_(
          settings_.given,
          [this](auto symbols, auto names) { return merger_.take_places(symbols, names, clock_->wall()); },
          settings_.disk),
      publisher_(context, settings_, web, clock), pool_(make_pool(settings_.threads)),
      runner_({&settings_.engine, 1}, publisher_,
              {.pool = pool_.get(), .wake = wake, .now = [&clock] { return clock.steady(); }}),
      engine_(&runner_.first_engine()), merger_(which_are_bound(settings_.feeds)),
      health_(*engine_, settings_, publisher_, clock), checkpoints_(*engine_, journal_, clock, wake),
      filler_(std::move(wake)) {
  publisher_.arrival_of_restored = [this](const solve_record& solve) { return health_.last_arrival(solve); };
  early_->symbols = engine_->symbols();
  for (const feed_input& input : settings_.feeds)
    feeds_.push_back(std::make_unique<live_feed>(context, input, early_->symbols, started_));
  start(history);
  note("estimates on " + publisher_.socket.endpoint());
}

void live_service::start(event_source* history) {
  if (const std::optional<live_journal::last_ticks> last = journal_.find_last_ticks()) {
    merger_.expect(last->places);
    last_heard_ = last->wall;
  }
  early_->read_at = early_->flushed_at = clock_->steady();
  splits_ = read_actions(settings_.given);
  warm_up warming(settings_, splits_, journal_, runner_, [this] { read_while_warming(); });
  warming.run(history, started_at_);
  if (!warming.is_checkpointed() && (journal_.has_past() || history != nullptr)) checkpoints_.hurry();

  const std::unique_ptr<early_input> early = std::move(early_);
  journal_.flush();
  engine_->adopt_numbers(early->symbols);
  // Memory may hold fewer symbols than the settings in the journal allow.
  engine_->symbols().choose(settings_.engine.chosen_symbols(), settings_.engine.max_symbols);
  for (const auto& feed : feeds_) {
    feed->decoder.use_symbols(engine_->symbols());
    if (feed->recording.is_on()) follow_recording(*feed, "begins");
  }
  health_.begin(warming.silences(last_heard_.value_or(started_at_)), last_heard_.has_value());
  choose_policy(clock_->steady());
  engine_->apply({event::kind::restored});
  engine_->reset_counts();
  skipped_in_warm_up_ = runner_.skipped();
  collect(true);
  warm_up_length_ = clock_->steady() - started_;
  for (const event& next : early->events) {
    health_.saw(next.ticks);
    engine_->apply(next);
    collect(false);
  }
}

void live_service::read_while_warming() {
  constexpr std::size_t most_messages = 4096;
  constexpr std::size_t most_early_ticks = std::size_t{1} << 23U;
  const steady_time now = clock_->steady();
  if (now - early_->read_at < 2ms) return;
  for (std::size_t feed = 0; feed < feeds_.size(); ++feed) {
    live_feed& from = *feeds_[feed];
    const std::size_t before = early_->ticks;
    // A recording can wait, and so must all once so much has come.
    for (std::size_t left = most_messages; left > 0 && !from.recording.is_on() && early_->ticks < most_early_ticks;
         --left) {
      const timestamp received = clock_->wall();
      const feed_socket::message* const frames = from.socket.receive();
      if (frames == nullptr) break;
      handle(feed, from.decode(*frames, received, ticks_.ticks), received);
    }
    from.note_turn(early_->ticks > before, true, now);
  }
  early_->read_at = clock_->steady();
  if (now - early_->flushed_at < 100ms) return;
  early_->flushed_at = now;
  release_held(clock_->wall());
  journal_.flush();
  web_->post(status());
}

void live_service::keep_for_later(const event& next) {
  constexpr std::size_t ticks_at_once = 4096;
  journal_.record(next, early_->symbols, block_phase::early);
  std::vector<event>& events = early_->events;
  const bool joins = next.what == event::kind::ticks && !events.empty() && events.back().what == next.what &&
                     events.back().ticks.size() < ticks_at_once;
  if (!joins) events.push_back({next.what});
  events.back().ticks.insert(events.back().ticks.end(), next.ticks.begin(), next.ticks.end());
  early_->ticks += next.ticks.size();
}

void live_service::apply(const event& next) {
  if (early_) [[unlikely]] {
    keep_for_later(next);
    return;
  }
  journal_.record(next, engine_->symbols());
  engine_->apply(next);
}

void live_service::do_background_work() {
  if (const std::optional<event> samples = filler_.next()) {
    apply(*samples);
    checkpoints_.hurry();
  }
  checkpoints_.step();
}

live_service::feed_state live_service::drain(std::size_t feed) {
  // Both bound how long a timer or a signal waits.
  constexpr std::size_t most_messages = 256;
  constexpr std::size_t most_ticks = 8192;
  live_feed& from = *feeds_[feed];
  feed_state state = feed_state::has_more;
  std::size_t ticks = 0;
  bool had_prices = false;
  timestamp received;
  std::size_t next_reading = 0;
  for (std::size_t messages = 0; messages < most_messages && ticks < most_ticks && state == feed_state::has_more;
       ++messages) {
    const bool has_results = runner_.has_results();
    if (has_results || ticks >= next_reading) {
      received = clock_->wall();
      next_reading = ticks + ticks_per_clock_reading;
    }
    if (has_results && std::chrono::abs(received - published_at_) >= burst_publish_interval) {
      published_at_ = received;
      collect(false);
    }
    if (held_up()) {
      state = feed_state::held_up;
    } else if (const feed_socket::message* const frames = from.socket.receive()) {
      const feed_message message = from.decode(*frames, received, ticks_.ticks);
      held_up_since_.reset();
      had_prices = had_prices || std::ranges::any_of(ticks_.ticks, &tick::has_price);
      ticks += ticks_.ticks.size();
      handle(feed, message, received);
    } else {
      state = feed_state::drained;
    }
  }
  collect(state == feed_state::held_up);
  const steady_time now = clock_->steady();
  held_up_since_ = state == feed_state::held_up ? std::optional{held_up_since_.value_or(now)} : std::nullopt;
  from.note_turn(had_prices, state == feed_state::drained, now);
  choose_policy(now);
  return state;
}

void live_service::handle(std::size_t feed, const feed_message& message, timestamp received) {
  switch (message.notice) {
  case feed_notice::none: break;
  case feed_notice::recording_begins:
    if (feeds_[feed]->recording.begin() && !early_) follow_recording(*feeds_[feed], "begins");
    break;
  case feed_notice::recording_ends: feeds_[feed]->recording.ask_end(); break;
  }
  if (merger_.shows_missed_ticks(message, ticks_.ticks, early_ ? early_->symbols : engine_->symbols())) [[unlikely]] {
    log_line("ticks may have been missed while the daemon was down, so estimates are flagged gap");
    apply({event::kind::gap});
  }
  apply_merged(merger_.take(feed, message, received, ticks_.ticks));
}

void live_service::apply_merged(bool after_gap) {
  if (after_gap) apply({event::kind::gap});
  health_.saw(ticks_.ticks);
  apply(ticks_);
}

void live_service::release_held(timestamp now) {
  while (const std::optional<bool> after_gap = merger_.release(now, ticks_.ticks)) apply_merged(*after_gap);
}

/// While a slow reader holds a recording up, the workers wait too, so that the backlog stays bounded.
void live_service::collect(bool start_slow) {
  if (!publisher_.socket.backed_up()) runner_.collect(start_slow);
}

void live_service::choose_policy(steady_time now) {
  const auto is_overloaded = [now](const auto& feed) { return now - feed->busy_since.value_or(now) >= overload_after; };
  policy_ = std::ranges::any_of(feeds_, is_overloaded) ? solve_policy::newest : solve_policy::all;
  if (std::ranges::any_of(feeds_, [](const auto& feed) { return feed->recording.is_on(); }))
    policy_ = solve_policy::lossless;
  runner_.set_policy(policy_);
}

void live_service::follow_recording(const live_feed& feed, std::string_view what) {
  log_line(fmt::format("{}: a recording {}", feed.socket.endpoint(), what));
  for (const auto& each : feeds_) each->busy_since.reset();
  choose_policy(clock_->steady());
  publisher_.socket.set_lossless(policy_ == solve_policy::lossless);
}

/// A recording ends once all its estimates are out.
void live_service::end_recordings() {
  for (const auto& feed : feeds_) {
    if (!feed->recording.is_ending()) continue;
    if (runner_.queued() > 0 || runner_.has_results() || publisher_.socket.backed_up()) return;
    feed->recording.end();
    follow_recording(*feed, "ends");
    journal_.flush();
    feed->socket.acknowledge_recording();
  }
}

bool live_service::service_output() {
  if (publisher_.socket.backed_up()) publisher_.service();
  const bool ending = std::ranges::any_of(feeds_, [](const auto& feed) { return feed->recording.is_ending(); });
  if (ending) release_held();
  do_background_work();
  collect(ending);
  publisher_.service();
  end_recordings();
  return held_up();
}

bool live_service::check_feed(std::size_t feed) {
  live_feed& checked = *feeds_[feed];
  const feed_socket::link_state link = checked.socket.check_link();
  if (checked.recording_is_dead(link, held_up(), clock_->steady())) {
    checked.recording.end();
    follow_recording(checked, "is taken to have ended, since its sender has gone");
  }
  if (held_up()) return false;
  if (link == feed_socket::link_state::up || drain(feed) != feed_state::drained) return false;
  checked.recording.ask_end();  // A publisher that was killed sends no end marker.
  if (link != feed_socket::link_state::dead) return false;
  checked.reconnect();
  return true;
}

void live_service::heartbeat() {
  constexpr std::size_t views_per_heartbeat = 2;
  if (held_up()) {
    health_.skip_interval();  // The silence is our own doing.
  } else {
    release_held(clock_->wall());
    const bool has_news = std::ranges::any_of(feeds_, &live_feed::has_news);
    retire(health_.check(has_news, !checkpoints_.is_under_way()), engine_->symbols().names());
    for (const auto& feed : feeds_) {
      if (const auto stale = feed->check_silence(settings_.stale_after, health_.ticks_are_used(), clock_->steady()))
        publisher_.raise(alert_kind::feed, feed->socket.endpoint(), *stale);
    }
    // A recording has its own pace, and ticks that wait in a queue are no silence.
    if (std::ranges::none_of(feeds_, [](const auto& feed) { return feed->recording.is_on() || feed->busy_since; }))
      apply({.ticks = due_clock_ticks(*engine_, health_, clock_->wall(), started_at_)});
  }
  for (std::size_t views = 0, series = 0; views < views_per_heartbeat && web_->view_requests.pop(series); ++views)
    engine_->describe(series);
  if (!filler_.is_under_way() && checkpoints_.is_due(settings_.checkpoint_every))
    checkpoints_.begin(health_.silences());
  collect(true);
  publisher_.heartbeat();
  journal_.flush();
}

void live_service::retire(std::span<const symbol_id> ids, std::span<const std::string> names) {
  if (ids.empty()) return;
  release_held();  // Their symbols' numbers may go to others.
  std::vector<std::string> going;
  for (const symbol_id id : ids) {
    going.push_back(names[id]);
    for (const auto& feed : feeds_) feed->decoder.forget(id);
    merger_.forget(id);
    health_.forget(id, names[id]);
  }
  counts_.retired += ids.size();
  apply({event::kind::retirement, {}, std::make_shared<const std::vector<std::string>>(std::move(going))});
}

void live_service::reload(const std::function<setting_list()>& read) {
  journal_.flush();  // Reading a file can hang.
  const engine_settings before = settings_.engine;
  try {
    live_settings next = live_settings::resolve(read());
    settings_.require_reloadable(next);
    const std::vector<std::string> symbols = engine_->symbol_names();
    memory_ = fit_in_memory(next.engine, symbols, memory_.need().with(symbols));
    settings_ = std::move(next);
  } catch (const std::exception& error) {
    ++counts_.refused_reloads;
    note(fmt::format("reload refused; the old settings stay: {}", error.what()));
    return;
  }
  const std::vector<std::string> names = engine_->symbols().names();
  const symbol_set known = symbols_known_to(*engine_);
  checkpoints_.cancel();
  checkpoints_.hurry();
  journal_.use_settings(settings_.given);
  apply({event::kind::settings, {}, {}, std::make_shared<const engine_settings>(settings_.engine)});
  std::vector<symbol_id> unchosen;
  for (symbol_id id = 0; id < names.size(); ++id) {
    if (!names[id].empty() && !engine_->symbols().choice().uses(names[id])) unchosen.push_back(id);
  }
  retire(unchosen, names);
  filler_.begin({before, settings_.engine, known, splits_}, journal_);
  for (std::size_t i = 0; i < feeds_.size(); ++i) feeds_[i]->socket.subscribe(settings_.feeds[i].address.subscriptions);
  health_.check_composites();
  ++counts_.reloads;
  std::ranges::for_each(in_words(settings_.engine), note);
  note("reloaded");
}

daemon_status live_service::status() const {
  daemon_status now;
  now.time = clock_->wall();
  now.run = run_;
  now.http_url = web_->http_url;
  const steady_time steady_now = clock_->steady();
  now.uptime_seconds = seconds_in(steady_now - started_);
  now.warming = early_ != nullptr;
  now.warm_up_seconds = now.warming ? now.uptime_seconds : seconds_in(warm_up_length_);
  now.checkpoints = checkpoints_.status();
  now.series = engine_->series_count();
  now.service = counts_;
  now.service.estimates = publisher_.estimates_sent();
  now.service.alerts = publisher_.alerts_sent();
  const webhook_counts notified = publisher_.notified();
  now.service.notify_sent = notified.sent;
  now.service.notify_failed = notified.failed;
  now.service.notify_dropped = notified.dropped;
  now.service.refused_connections = refused_connections();
  now.service.lost_log_lines = lost_log_lines();
  const skipped_work skipped = runner_.skipped();
  now.service.shed = skipped.solves - skipped_in_warm_up_.solves;
  now.service.unchecked = skipped.unchecked;
  now.service.overrun = skipped.ticks;
  now.service.dropped = publisher_.socket.dropped();
  now.readers = publisher_.socket.readers();
  const work_delay delay = runner_.delay();
  now.delay_seconds = seconds_in(delay.ordinary);
  now.slow_delay_seconds = seconds_in(delay.slow);
  now.held_up_seconds = seconds_in(steady_now - held_up_since_.value_or(steady_now));
  now.shedding = now.service.shed > shed_before_;
  now.queued = runner_.queued();
  now.ticks = engine_->counts();
  now.journal = journal_.status();
  now.input = merger_.counts();
  for (const auto& feed : feeds_) {
    now.recording = now.recording || feed->recording.is_on();
    if (!feed->recording.is_on())  // A recording is meant to come faster than it is read.
      now.delay_seconds = std::max(now.delay_seconds, seconds_in(steady_now - feed->busy_since.value_or(steady_now)));
    now.input += feed->decoder.counts();
    now.feeds.push_back(feed->status(steady_now));
  }
  // Feeds that gave the daemon before its ticks, and give this one none, have stopped.
  const auto is_waiting = [](const feed_status& feed) { return feed.state == "waiting"; };
  if (last_heard_ && steady_now - started_ >= settings_.stale_after && std::ranges::all_of(now.feeds, is_waiting)) {
    for (feed_status& feed : now.feeds) {
      feed.state = "stale";
      feed.silent_seconds = std::max(feed.silent_seconds, seconds_in(now.time - std::min(*last_heard_, now.time)));
    }
  }
  health_.describe(now);
  return now;
}

void live_service::publish_status() {
  daemon_status now = status();
  shed_before_ = now.service.shed;
  publisher_.socket.send_if_possible(status_message(now));
  for (const named_count& each : irregular_counts(now.input, now.ticks)) counts_logged_.see(each);
  for (const named_count& each : now.service.named()) {
    constexpr auto losses =
        std::to_array<std::string_view>({"shed", "unchecked", "overrun", "dropped", "refused_connections"});
    if (std::ranges::count(losses, each.name) > 0) counts_logged_.see(each);
  }
  web_->post(std::move(now));
}

void live_service::stop() {
  const steady_time deadline = clock_->steady() + 1s;
  const steady_time real_deadline = std::chrono::steady_clock::now() + 1s;
  release_held();
  journal_.flush();
  const auto collect_all = [this] { collect(true); };
  if (checkpoints_.is_under_way()) checkpoints_.finish(real_deadline, collect_all);
  if (checkpoints_.is_behind() && !filler_.is_under_way() && std::chrono::steady_clock::now() < real_deadline) {
    checkpoints_.begin(health_.silences());
    checkpoints_.finish(real_deadline, collect_all);
  }
  filler_.cancel();  // The next start does its work, since there is no checkpoint after that reload.
  journal_.close();
  runner_.drain_until(deadline);
  service_output();
  publish_status();
  const daemon_status last = status();
  note(fmt::format("{}, {} series, {}", counted(last.ticks.ticks, "tick"), with_commas(last.series),
                   counted(last.service.estimates, "estimate")));
  note_irregular(last.input, last.ticks, SIZE_MAX);
  if (last.service.shed > 0) note(fmt::format("  {} skipped under overload", counted(last.service.shed, "solve")));
}

}  // namespace tickfit
