#include "daemon/live/live_feed.hpp"

#include "adapters/text/time_text.hpp"
#include "daemon/live/live_log.hpp"

#include <fmt/core.h>
#include <utility>

namespace tickfit {

live_feed::live_feed(zmq::context_t& context, const feed_input& input, symbol_table& symbols, steady_time now)
    : socket(context, input.address), decoder(socket.endpoint(), input.messages, symbols), started_(now),
      recording_checked_(now) {
  note(fmt::format("ticks from {}{}", socket.endpoint(), input.address.bind ? " (bound)" : ""));
  if (!socket.found_host()) note(socket.endpoint() + ": the name has no address; still looking");
}

void live_feed::note_turn(bool had_ticks, bool drained, steady_time now) {
  busy_since = drained ? std::nullopt : std::optional{busy_since.value_or(now)};
  if (had_ticks) arrived_ = now;
  const std::vector<std::string>& examples = decoder.counts().examples;
  for (; examples_noted_ < examples.size(); ++examples_noted_) log_line("skipped " + examples[examples_noted_]);
  if (socket.departures() >= departures_to_note_) {  // each time that they have doubled
    log_line(fmt::format("{}: a publisher has left, or was dropped for a frame over 64 MiB ({} so far)",
                         socket.endpoint(), socket.departures()));
    departures_to_note_ = 2 * socket.departures();
  }
}

std::optional<bool> live_feed::check_silence(duration stale_after, bool ticks_are_used, steady_time now) {
  if (arrived_ && ticks_are_used) last_tick_ = arrived_;
  arrived_.reset();
  malformed_seen_ = decoder.counts().malformed;
  const bool stale = last_tick_ && now - *last_tick_ >= stale_after;
  if (stale == stale_) return std::nullopt;
  stale_ = stale;
  log_line(socket.endpoint() + (stale ? ": stale, no tick for " + format_duration(stale_after) : ": live again"));
  return stale;
}

bool live_feed::recording_is_dead(feed_socket::link_state link, bool held_up, steady_time now) {
  constexpr duration longest_step_counted = std::chrono::milliseconds{500};  // More is a stall of this process.
  const duration elapsed = std::min(now - std::exchange(recording_checked_, now), longest_step_counted);
  if (std::exchange(departures_seen_, socket.departures()) < socket.departures()) recording.note_lost_peer();
  // A marker may be waiting unread. That is no reason to let a sender that may be gone hold up those that remain.
  const bool holds_up_others = held_up && recording.has_lost_peer() && link == feed_socket::link_state::up;
  return (holds_up_others || (!held_up && !busy_since)) && recording.is_dead_after(elapsed);
}

void live_feed::reconnect() {
  constexpr std::uint64_t most_noted = 5;
  ++resets_;
  if (resets_ <= most_noted) {
    log_line(socket.endpoint() + ": the link was dropped (a frame over 1 MiB, a peer that is no publisher, or a key "
                                 "that one side refuses); connecting again");
  }
  socket.replace();
}

feed_status live_feed::status(steady_time now) const {
  const char* const state = stale_ ? "stale" : "live";
  return {socket.endpoint(), last_tick_ ? state : "waiting", seconds_in(now - last_tick_.value_or(started_)), resets_,
          socket.is_bound()};
}

}  // namespace tickfit
