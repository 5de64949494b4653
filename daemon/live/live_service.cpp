#include "daemon/live/live_service.hpp"

#include "adapters/settings/engine_config.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"
#include "daemon/commands/console.hpp"
#include "daemon/live/live_log.hpp"
#include "daemon/live/run_id.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

/// A feed that has not run dry for this long is arriving faster than it is handled.
constexpr auto overload_after = 200ms;
/// Waking ZeroMQ's thread costs more than a solve. So once this many messages have come without a pause,
/// estimates go out together, at this interval.
constexpr std::size_t burst_messages = 32;
constexpr auto burst_publish_interval = 200us;

std::string some_of(std::span<const symbol_id> ids, std::span<const std::string> names) {
  const std::string first = printable(names[ids.front()]);
  return ids.size() == 1 ? first : fmt::format("{} and {}", first, counted(ids.size() - 1, "other symbol"));
}

}  // namespace

live_service::live_service(live_settings settings, zmq::context_t& context, status_board& board,
                           dashboard_mailbox* mailbox, std::function<void()> wake)
    : settings_(std::move(settings)), board_(&board), run_(new_run_id()), journal_(settings_.given),
      symbols_(settings_.engine.max_symbols, settings_.engine.chosen_symbols()), outbox_(settings_.curves),
      lanes_(std::make_unique<work_lanes>(settings_.threads, settings_.curves, std::move(wake))),
      engine_(settings_.engine, outbox_, lanes_.get()), output_(context, settings_.publish, settings_.publish_security),
      dashboard_(mailbox) {
  try {
    for (const feed_input& input : settings_.feeds)
      feeds_.push_back(std::make_unique<live_feed>(context, input, symbols_));
    warm_up();
  } catch (...) {
    lanes_.reset();
    throw;
  }
  note("estimates on " + output_.endpoint());
}

void live_service::warm_up() {
  const auto settle_under = [this](solve_policy policy) {
    lanes_->settle(outbox_);
    lanes_->set_policy(outbox_.policy = policy);
  };
  settle_under(solve_policy::silent);
  journal_.resume(engine_, settings_.engine, [this] { lanes_->settle(outbox_); });
  settle_under(solve_policy::all);
  warm_counts_ = engine_.counts();
  for (const std::string& name : engine_.symbol_names()) static_cast<void>(symbols_.intern(name));
  engine_.restate();
  lanes_->flush(true);
  publish_estimates();
  silence_.excuse();
}

live_service::feed_state live_service::drain(std::size_t feed) {
  // Both bound how long a timer or a signal waits.
  constexpr std::size_t most_messages = 256;
  constexpr std::size_t most_ticks = 8192;
  live_feed& from = *feeds_[feed];
  feed_state state = feed_state::has_more;
  std::size_t ticks = 0;
  for (std::size_t messages = 0; messages < most_messages && ticks < most_ticks && state == feed_state::has_more;
       ++messages) {
    const timestamp received = std::chrono::system_clock::now();
    const bool in_burst = messages > burst_messages || from.busy_since;
    if (!outbox_.empty() && (!in_burst || received - published_at_ >= burst_publish_interval)) {
      published_at_ = received;
      publish_estimates();
    }
    if (held_up()) {
      state = feed_state::held_up;
    } else if (const auto event = from.next(received, ticks_)) {
      handle(from, *event);
      ticks += ticks_.size();
    } else {
      state = feed_state::drained;
    }
  }
  publish_estimates();
  lanes_->flush(state == feed_state::held_up);
  const steady::time_point now = steady::now();
  from.note_turn(ticks > 0, now);
  from.busy_since = state == feed_state::drained ? std::nullopt : std::optional{from.busy_since.value_or(now)};
  choose_policy(now);
  return state;
}

void live_service::handle(live_feed& feed, feed_event event) {
  switch (event) {
  case feed_event::none: break;
  case feed_event::gap:
    journal_.record_gap();
    engine_.mark_gap();
    break;
  case feed_event::recording_begins: set_recording(feed, true); break;
  case feed_event::recording_ends: feed.recording_ends = true; break;
  }
  silence_.saw(ticks_, symbols_.names().size());
  journal_.record(ticks_, symbols_.names());
  bridge_.push(ticks_, symbols_.names());
}

void live_service::choose_policy(steady::time_point now) {
  solve_policy policy = solve_policy::all;
  for (const auto& feed : feeds_) {
    if (feed->recording) {
      policy = solve_policy::lossless;
      break;
    }
    if (now - feed->busy_since.value_or(now) >= overload_after) policy = solve_policy::few;
  }
  if (std::exchange(outbox_.policy, policy) != policy) lanes_->set_policy(policy);
}

void live_service::set_recording(live_feed& feed, bool recording) {
  feed.recording_ends = false;
  if (std::exchange(feed.recording, recording) == recording) return;
  log_line(fmt::format("{}: a recording {}", feed.socket.endpoint(), recording ? "begins" : "ends"));
  for (const auto& each : feeds_) each->busy_since.reset();
  choose_policy(steady::now());
  output_.set_lossless(outbox_.policy == solve_policy::lossless);
}

void live_service::end_recordings() {
  for (const auto& feed : feeds_) {
    if (!feed->recording_ends) continue;
    lanes_->flush(true);
    if (lanes_->queued() > 0 || output_.backed_up()) return;
    set_recording(*feed, false);
    journal_.flush();
    feed->socket.acknowledge_recording();
  }
}

void live_service::publish_estimates() {
  outbox_.empty_into([this](const outbox::item& each) {
    using enum outbox::item::kind;
    if (each.what == estimate || each.what == alert) {
      output_.send(each.text);
      latest_.keep(each);
      ++(each.what == alert ? counts_.alerts : counts_.estimates);
    }
    if (each.what == retirement) latest_.forget(each.series_index);
    dashboard_.offer(each);
  });
}

bool live_service::service_output() {
  if (!output_.backed_up()) lanes_->collect(outbox_);
  publish_estimates();
  output_.service();
  if (output_.has_subscriptions() && !std::exchange(snapshots_sent_, true)) {
    for (const std::string& snapshot : latest_.snapshots(output_.take_subscriptions()))
      output_.send_if_possible(snapshot);
    output_.service();
  }
  end_recordings();
  return held_up();
}

bool live_service::check_feed(std::size_t feed) {
  live_feed& checked = *feeds_[feed];
  const feed_socket::link_state link = checked.socket.check_link();
  if (held_up()) return false;  // its silence is our own doing
  if (const std::optional<bool> stale = checked.check_silence(settings_.stale_after))
    raise(alert_kind::feed, checked.socket.endpoint(), *stale);
  if (link == feed_socket::link_state::up || drain(feed) != feed_state::drained) return false;
  checked.recording_ends = checked.recording;  // a publisher that was killed sends no end marker
  if (link != feed_socket::link_state::dead) return false;
  checked.reconnect();
  return true;
}

void live_service::beat() {
  check_symbols();
  dashboard_.beat(engine_, outbox_, latest_);
  lanes_->flush(true);
  journal_.flush();
  snapshots_sent_ = false;
}

void live_service::check_symbols() {
  if (held_up()) {
    silence_.excuse();
    return;
  }
  const std::vector<std::string>& names = symbols_.names();
  const auto [gone_stale, live_again, idle] = silence_.check(names, settings_.stale_after, settings_.retire_after);
  if (!gone_stale.empty()) log_line("stale: " + some_of(gone_stale, names));
  if (!live_again.empty()) log_line("live again: " + some_of(live_again, names));
  for (const symbol_id id : gone_stale) raise(alert_kind::stale, names[id], true);
  for (const symbol_id id : live_again) raise(alert_kind::stale, names[id], false);
  if (!gone_stale.empty() || !live_again.empty()) check_composites();
  if (idle.empty()) return;
  const std::vector<std::string> legs = settings_.engine.chosen_symbols().legs;
  std::vector<symbol_id> retiring = idle;
  std::erase_if(retiring, [&](symbol_id id) { return std::ranges::binary_search(legs, names[id]); });
  if (retiring.empty()) return;
  log_line(fmt::format("retired after {} with no tick: {}", format_duration(settings_.retire_after),
                       some_of(retiring, names)));
  for (const symbol_id id : retiring) retire(id);
}

/// A spread or group is stale while any of its legs is.
void live_service::check_composites() {
  const auto is_stale = [this](const std::string& leg) { return silence_.is_stale(symbols_.find(leg)); };
  std::set<std::string> before = std::exchange(stale_composites_, {});
  for (const composite_settings& each : settings_.engine.composites) {
    if (std::ranges::none_of(each.legs, is_stale)) continue;
    stale_composites_.insert(each.name);
    if (before.erase(each.name) == 0) raise(alert_kind::stale, each.name, true);
  }
  for (const std::string& name : before) raise(alert_kind::stale, name, false);
}

void live_service::raise(alert_kind kind, std::string_view subject, bool on) {
  outbox_.alerted({subject, kind, on, std::chrono::system_clock::now()});
}

void live_service::retire(symbol_id id) {
  const std::string name = symbols_.names()[id];
  journal_.record_retirement(name);
  engine_.retire(name);
  bridge_.forget();
  for (const auto& feed : feeds_) feed->decoder.forget(id);
  if (silence_.is_stale(id)) raise(alert_kind::stale, name, false);
  silence_.forget(id);
  symbols_.erase(id);
  ++counts_.retired;
}

void live_service::reload(const std::function<setting_list()>& read) {
  live_settings next;
  try {
    next = live_settings::resolve(read());
    settings_.require_reloadable(next);
  } catch (const std::exception& error) {
    ++counts_.refused_reloads;
    note(fmt::format("reload refused; the old settings stay: {}", error.what()));
    return;
  }
  settings_ = std::move(next);
  journal_.record_settings(settings_.given);
  engine_.reconfigure(settings_.engine);
  bridge_.forget();
  const symbol_choice choice = settings_.engine.chosen_symbols();
  symbols_.set_limits(settings_.engine.max_symbols, choice);
  for (symbol_id id = 0; id < symbols_.names().size(); ++id) {
    if (!symbols_.names()[id].empty() && !choice.uses(symbols_.names()[id])) retire(id);
  }
  for (std::size_t i = 0; i < feeds_.size(); ++i) feeds_[i]->socket.subscribe(settings_.feeds[i].address.subscriptions);
  check_composites();
  ++counts_.reloads;
  std::ranges::for_each(in_words(settings_.engine), note);
  note("reloaded");
}

daemon_status live_service::status() const {
  constexpr std::size_t most_named = 100;
  daemon_status now;
  now.time = std::chrono::system_clock::now();
  now.run = run_;
  now.http_url = board_->http_url;
  now.uptime_seconds = std::chrono::duration<double>(steady::now() - started_).count();
  now.series = engine_.series_count();
  now.service = counts_;
  now.service.shed = outbox_.shed();
  now.shedding = outbox_.shed() > shed_before_;
  now.queued = lanes_->queued();
  now.ticks = engine_.counts() - warm_counts_;
  now.journal = journal_.status();
  for (const auto& feed : feeds_) {
    now.recording = now.recording || feed->recording;
    now.input += feed->decoder.counts();
    now.feeds.push_back(feed->status());
  }
  for (symbol_id id = 0; id < symbols_.names().size(); ++id) {
    if (silence_.is_stale(id) && now.stale++ < most_named) now.stale_symbols.push_back(symbols_.names()[id]);
  }
  return now;
}

void live_service::publish_status() {
  daemon_status now = status();
  shed_before_ = now.service.shed;
  output_.send_if_possible(status_message(now));
  // Each kind of irregularity is logged when it first shows, and again each time that it has grown tenfold.
  std::vector<named_count> counts = irregular_counts(now.input, now.ticks);
  const std::vector<named_count> own = now.service.named();
  counts.push_back(*std::ranges::find(own, "shed", &named_count::name));
  counts_noted_.resize(counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i].count == 0 || counts[i].count / 10 < counts_noted_[i]) continue;
    log_line(fmt::format("so far {} {}", with_commas(counts[i].count), counts[i].meaning));
    counts_noted_[i] = counts[i].count;
  }
  board_->post(std::move(now));
}

void live_service::stop() {
  journal_.close();
  lanes_->settle(outbox_);
  service_output();
  publish_status();
  const daemon_status last = status();
  note(fmt::format("{}, {} series, {}", counted(last.ticks.ticks, "tick"), with_commas(last.series),
                   counted(last.service.estimates, "estimate")));
  note_irregular(last.input, last.ticks, SIZE_MAX);
  if (last.service.shed > 0) note(fmt::format("  {} skipped under overload", counted(last.service.shed, "solve")));
}

}  // namespace tickfit
