#include "daemon/latency/load_link.hpp"

#include "adapters/output/topics.hpp"
#include "adapters/text/errors.hpp"
#include "daemon/latency/forwarder.hpp"

#include <algorithm>
#include <sys/prctl.h>
#include <utility>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t ticks_per_batch = 64;
constexpr duration time_for_snapshots = 200ms;
constexpr duration patience_to_join = 10s;
constexpr duration patience_to_finish = 5min;

std::uint64_t shortfall(std::uint64_t got, std::uint64_t expected) noexcept {
  return expected - std::min(got, expected);
}

}  // namespace

class load_link::schedule {
public:
  explicit schedule(double rate) : nanoseconds_per_tick_(1e9 / rate) {}

  steady::time_point operator()(std::size_t tick) const noexcept {
    return start_ + duration{static_cast<duration::rep>(static_cast<double>(tick) * nanoseconds_per_tick_)};
  }

private:
  double nanoseconds_per_tick_;
  steady::time_point start_ = steady::now() + 1ms;
};

load_link::load_link(load_target target, load_form form, std::span<const std::string> symbols)
    : target_(std::move(target)), form_(std::move(form)), socket_(context_, zmq::socket_type::xpub),
      reader_(context_, target_.answers, form_.measured.empty() ? std::vector<std::string>{"*"} : form_.measured,
              target_.answer_security),
      encoder_(form_.run) {
  constexpr int queued_messages = 32768;
  socket_.set(zmq::sockopt::sndhwm, queued_messages);
  socket_.set(zmq::sockopt::linger, 0);
  if (target_.binds_feed) {
    connect(socket_, target_.feed, target_.feed_security);
  } else {
    binding_.emplace(socket_, target_.feed, target_.feed_security);
  }
  for (const std::string& symbol : symbols) encoder_.add_symbol(symbol);

  await("no daemon subscribed to tickfit's own ticks on " + target_.feed, patience_to_join, [this] {
    for (zmq::message_t event; try_receive(socket_, event);) {
      if (event.to_string_view().starts_with('\1' + std::string(topics::batch))) return true;
    }
    return false;
  });
  settled_ = status_after(steady::now() + time_for_snapshots);
  if (settled_.ticks > 0 && status_after(settled_.at).ticks > settled_.ticks)
    throw data_error("the daemon is taking ticks from another feed; load one that is not in service");
}

answer_reader::counters load_link::status_after(steady::time_point time) const {
  await("no status came from " + target_.answers, patience_to_join, [&] { return reader_.last_status().at > time; });
  return reader_.last_status();
}

void load_link::await(const std::string& failure, duration patience, const std::function<bool()>& done) const {
  const steady::time_point deadline = steady::now() + patience;
  while (!done()) {
    target_.require_running();
    if (steady::now() > deadline) throw data_error(failure);
    std::this_thread::sleep_for(5ms);
  }
}

void load_link::pour(std::span<const tick> ticks) {
  socket_.set(zmq::sockopt::xpub_nodrop, true);
  unsettled_ticks_ += ticks.size();
  for (std::size_t first = 0; first < ticks.size(); first += ticks_per_batch) {
    const std::string_view message =
        encoder_.batch(ticks.subspan(first, std::min(ticks_per_batch, ticks.size() - first)));
    await("the daemon has stopped taking ticks", patience_to_finish, [&] { return try_send(socket_, message); });
  }
  socket_.set(zmq::sockopt::xpub_nodrop, false);
}

answer_reader::counters load_link::settle() {
  constexpr duration lost_after = 2s;
  if (unsettled_ticks_ == 0) return settled_;
  const std::uint64_t expected = settled_.ticks + std::exchange(unsettled_ticks_, 0);
  const steady::time_point sent = steady::now();
  steady::time_point progressed = sent;
  await("the daemon did not finish the load", patience_to_finish, [&] {
    const answer_reader::counters now = reader_.last_status();
    if (steady::now() - std::max(now.at, sent) > 3 * patience_to_join)
      throw data_error("no more status comes from " + target_.answers);
    if (now.ticks != settled_.ticks) progressed = std::max(now.at, sent);
    settled_ = now;
    return now.at > sent && now.queued == 0 && (now.ticks >= expected || now.at - progressed > lost_after);
  });
  return settled_;
}

std::vector<duration> load_link::send(std::span<const tick> ticks, const schedule& due, std::size_t first_timed,
                                      std::span<const std::uint16_t> replies) {
  constexpr std::size_t most_lateness_samples = 100'000;
  const std::size_t sample_stride = ticks.size() / most_lateness_samples + 1;
  const std::size_t most_per_message = form_.batches ? ticks_per_batch : 1;
  std::vector<duration> lateness;
  lateness.reserve(most_lateness_samples);
  std::string with_trailer;
  for (std::size_t first = 0, sampled = first_timed; first < ticks.size();) {
    std::this_thread::sleep_until(due(first));
    const steady::time_point now = steady::now();
    std::size_t count = 1;
    while (count < most_per_message && first + count < ticks.size() && due(first + count) <= now) ++count;
    std::string_view message =
        form_.batches ? encoder_.batch(ticks.subspan(first, count)) : encoder_.json(ticks[first]);
    if (!replies.empty()) {
      forwarder::append_trailer(with_trailer.assign(message), ticks.subspan(first, count),
                                replies.subspan(first, count));
      message = with_trailer;
    }
    static_cast<void>(try_send(socket_, message));
    for (first += count; sampled < first; sampled += sample_stride) lateness.push_back(now - due(sampled));
  }
  unsettled_ticks_ += ticks.size();
  return lateness;
}

trial load_link::run(std::span<const tick> ticks, double rate, std::size_t first_timed,
                     std::span<const std::uint16_t> replies) {
  prctl(PR_SET_TIMERSLACK, 1UL);  // or each sleep would run 50 µs over
  const answer_reader::counters before = settle();
  static_cast<void>(reader_.take_answers());
  const schedule due(rate);
  std::vector<duration> lateness = send(ticks, due, first_timed, replies);
  const answer_reader::counters after = settle();

  trial result;
  if (!lateness.empty()) result.backlog = std::ranges::min(std::span{lateness}.subspan(lateness.size() / 4 * 3));
  result.send_lateness = percentiles::of(std::move(lateness));
  result.lost_ticks = shortfall(after.ticks, before.ticks + ticks.size());
  result.lost_answers = shortfall(after.received - before.received, shortfall(before.published, after.published));
  result.shed = form_.measured.empty() ? shortfall(before.shed, after.shed) : after.seqs_skipped - before.seqs_skipped;
  result.answers.resize(ticks.size());
  std::vector<std::size_t> places;
  std::vector<duration> delays;
  for (const answer_reader::answer& each : reader_.take_answers()) {
    const auto cause = std::ranges::lower_bound(ticks, each.tick_time, {}, &tick::time);
    if (cause == ticks.end() || cause->time != each.tick_time) continue;
    const auto place = static_cast<std::size_t>(cause - ticks.begin());
    if (result.answers[place] < UINT16_MAX) ++result.answers[place];
    if (place < first_timed) continue;
    places.push_back(place);
    delays.push_back(each.arrived - due(place));
  }
  if (places.empty()) return result;
  const std::size_t last_quarter = std::ranges::max(places) / 4 * 3;
  duration least = duration::max();
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] >= last_quarter) least = std::min(least, delays[i]);
  }
  result.backlog = std::max(result.backlog, least);
  result.latency = percentiles::of(std::move(delays));
  return result;
}

std::string free_endpoint() {
  zmq::context_t context;
  zmq::socket_t probe(context, zmq::socket_type::pub);
  return binding(probe, "tcp://127.0.0.1:*").endpoint();
}

}  // namespace tickfit
