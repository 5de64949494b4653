#include "daemon/live/live_service.hpp"

#include "adapters/bus/connection_limit.hpp"
#include "adapters/input/actions.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/live/history.hpp"
#include "daemon/live/market_clock.hpp"
#include "daemon/live/run_id.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

/// A feed that has not run dry for this long is arriving faster than it is handled.
constexpr auto overload_after = 200ms;
/// Waking ZeroMQ's thread costs more than a solve. So once this many messages have come without a pause,
/// estimates go out together, at this interval.
constexpr std::size_t burst_messages = 32;
constexpr auto burst_publish_interval = 200us;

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
      clock_(&clock), journal_(settings_.given), publisher_(context, settings_, web, clock),
      pool_(make_pool(settings_.threads)),
      runner_({&settings_.engine, 1}, publisher_,
              {.pool = pool_.get(), .wake = std::move(wake), .now = [&clock] { return clock.steady(); }}),
      engine_(&runner_.first_engine()), merger_(which_are_bound(settings_.feeds)),
      health_(*engine_, settings_, publisher_, clock) {
  for (const feed_input& input : settings_.feeds)
    feeds_.push_back(std::make_unique<live_feed>(context, input, engine_->symbols(), started_));
  warm_up(history);
  runner_.set_policy(policy_);
  health_.begin();
  note("estimates on " + publisher_.socket.endpoint());
}

/// The feeds are connected already, so what they send meanwhile waits in their queues.
void live_service::warm_up(event_source* history) {
  const auto take = [this](const event& next) {
    engine_->apply(next);
    runner_.drain();
  };
  const event splits = read_actions(settings_.given);
  journal_.resume(settings_.engine, take);
  if (!splits.ticks.empty()) {
    journal_.record_history(splits);
    take(splits);
  }
  std::map<std::string, timestamp> journalled;  // up to when, by symbol
  for (const std::string& name : engine_->symbol_names())
    journalled[name] = engine_->clock_of(engine_->symbols().find(name)).newest;
  const tick_counts before = engine_->counts();
  for (event next; history != nullptr && history->read(next);) {
    if (next.what != event::kind::ticks) continue;
    drop_journalled(next, journalled);
    reopen_today(next, settings_.engine, started_at_);
    journal_.record_history(next);
    take(next);
  }
  if (history != nullptr) note("warm from " + counted(engine_->counts().ticks - before.ticks, "tick") + " of history");
  take({event::kind::restored});
}

void live_service::apply(const event& next) {
  journal_.record(next, engine_->symbols());
  engine_->apply(next);
}

live_service::feed_state live_service::drain(std::size_t feed) {
  // Both bound how long a timer or a signal waits.
  constexpr std::size_t most_messages = 256;
  constexpr std::size_t most_ticks = 8192;
  live_feed& from = *feeds_[feed];
  feed_state state = feed_state::has_more;
  std::size_t ticks = 0;
  bool had_prices = false;
  for (std::size_t messages = 0; messages < most_messages && ticks < most_ticks && state == feed_state::has_more;
       ++messages) {
    const timestamp received = clock_->wall();
    const bool in_burst = messages > burst_messages || from.busy_since;
    if (runner_.has_results() && (!in_burst || std::chrono::abs(received - published_at_) >= burst_publish_interval)) {
      published_at_ = received;
      collect(false);
    }
    if (held_up()) {
      state = feed_state::held_up;
    } else if (const auto message = from.next(received, ticks_.ticks)) {
      held_up_since_.reset();
      had_prices = had_prices || std::ranges::any_of(ticks_.ticks, &tick::has_price);
      ticks += ticks_.ticks.size();
      handle(feed, *message, received);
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
    if (feeds_[feed]->recording.begin()) follow_recording(*feeds_[feed], "begins");
    break;
  case feed_notice::recording_ends: feeds_[feed]->recording.ask_end(); break;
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
    retire(health_.check(std::ranges::any_of(feeds_, &live_feed::has_news)), engine_->symbols().names());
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
  journal_.use_settings(settings_.given);
  apply({event::kind::settings, {}, {}, std::make_shared<const engine_settings>(settings_.engine)});
  std::vector<symbol_id> unchosen;
  for (symbol_id id = 0; id < names.size(); ++id) {
    if (!names[id].empty() && !engine_->symbols().choice().uses(names[id])) unchosen.push_back(id);
  }
  retire(unchosen, names);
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
  now.service.shed = skipped.solves;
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
  release_held();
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
