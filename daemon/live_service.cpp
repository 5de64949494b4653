#include "daemon/live_service.hpp"

#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"
#include "adapters/wire/estimate_message.hpp"
#include "daemon/console.hpp"
#include "daemon/run_id.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace tickfit {
namespace {

double seconds_since(std::chrono::steady_clock::time_point then) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - then).count();
}

}  // namespace

live_service::live_service(live_settings settings)
    : settings_(std::move(settings)), run_(new_run_id()),
      symbols_(settings_.engine.max_symbols, settings_.engine.chosen_symbols()), engine_(settings_.engine, *this),
      output_(context_, settings_.publish) {
  for (const feed_input& input : settings_.feeds) {
    feeds_.push_back(std::make_unique<live_feed>(context_, input, symbols_));
    note(fmt::format("ticks from {}{}", feeds_.back()->socket.endpoint(), input.address.bind ? " (bound)" : ""));
  }
  note("estimates on " + output_.endpoint());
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
    if (output_.backed_up()) {
      state = feed_state::held_up;
    } else if (const auto message = from.socket.receive()) {
      handle(from, *message, std::chrono::system_clock::now());
      ticks += ticks_.size();
    } else {
      state = feed_state::drained;
    }
  }
  if (ticks > 0) from.last_tick = steady::now();
  const std::vector<std::string>& examples = from.decoder.counts().examples;
  for (; from.examples_noted < examples.size(); ++from.examples_noted) note("skipped " + examples[from.examples_noted]);
  return state;
}

void live_service::handle(live_feed& feed, const feed_socket::message& message, timestamp received) {
  ticks_.clear();
  switch (feed.decoder.decode(message.first, message.second, received, ticks_)) {
  case feed_event::none: break;
  case feed_event::gap: engine_.mark_gap(); break;
  case feed_event::recording_begins: set_recording(feed, true); break;
  case feed_event::recording_ends:
    set_recording(feed, false);
    feed.socket.acknowledge_recording();
    break;
  }
  bridge_.add(std::span{symbols_.names()}.subspan(bridge_.size()));
  bridge_.push(ticks_);
}

void live_service::set_recording(live_feed& feed, bool recording) {
  if (std::exchange(feed.recording, recording) == recording) return;
  note(fmt::format("{}: a recording {}", feed.socket.endpoint(), recording ? "begins" : "ends"));
  output_.set_lossless(std::ranges::any_of(feeds_, [](const auto& each) { return each->recording; }));
}

void live_service::take(const solve_result& solve) {
  for (const estimate& each : solve.estimates) {
    message_.clear();
    append_estimate_topic(message_, each.fit->name, solve.series);
    append_estimate(message_, solve, each, settings_.curves);
    output_.send(message_);
  }
  estimates_ += solve.estimates.size();
}

bool live_service::service_output() {
  output_.service();
  return output_.backed_up();
}

bool live_service::check_feed(std::size_t feed) {
  live_feed& checked = *feeds_[feed];
  const feed_socket::link_state link = checked.socket.check_link();
  if (output_.backed_up()) return false;  // its silence is our own doing
  const bool stale = checked.last_tick && steady::now() - *checked.last_tick >= settings_.stale_after;
  if (std::exchange(checked.stale, stale) != stale) {
    note(checked.socket.endpoint() +
         (stale ? ": stale, no tick for " + format_duration(settings_.stale_after) : ": live again"));
  }
  if (link == feed_socket::link_state::up || drain(feed) != feed_state::drained) return false;
  set_recording(checked, false);  // a publisher that was killed sends no end marker
  if (link != feed_socket::link_state::dead) return false;
  constexpr std::uint64_t most_noted = 5;
  if (++checked.resets <= most_noted) {
    note(checked.socket.endpoint() +
         ": the link was dropped (a frame over 1 MiB, or a peer that is no publisher); connecting again");
  }
  checked.socket.replace();
  return true;
}

daemon_status live_service::status() const {
  daemon_status now{std::chrono::system_clock::now(),
                    run_,
                    seconds_since(started_),
                    false,
                    engine_.series_count(),
                    estimates_,
                    {},
                    engine_.counts(),
                    {}};
  for (const auto& feed : feeds_) {
    now.recording = now.recording || feed->recording;
    now.input += feed->decoder.counts();
    const char* const state = feed->stale ? "stale" : "live";
    now.feeds.push_back({feed->socket.endpoint(), feed->last_tick ? state : "waiting",
                         seconds_since(feed->last_tick.value_or(started_)), feed->resets});
  }
  return now;
}

void live_service::publish_status() {
  const daemon_status now = status();
  output_.send_if_possible(status_message(now));
  // Each kind of irregularity is logged when it first shows, and again each time that it has grown tenfold.
  const std::vector<named_count> counts = irregular_counts(now.input, now.ticks);
  counts_noted_.resize(counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i].count == 0 || counts[i].count / 10 < counts_noted_[i]) continue;
    note(fmt::format("so far {} {}", with_commas(counts[i].count), counts[i].meaning));
    counts_noted_[i] = counts[i].count;
  }
}

void live_service::note_summary() const {
  const daemon_status last = status();
  note(fmt::format("{}, {} series, {}", counted(last.ticks.ticks, "tick"), with_commas(last.series),
                   counted(last.estimates, "estimate")));
  note_irregular(last.input, last.ticks, SIZE_MAX);
}

}  // namespace tickfit
