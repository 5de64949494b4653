#include "tests/support/live_rig.hpp"
#include "tickfit/simulate/paths.hpp"

#include <doctest/doctest.h>
#include <set>

namespace tickfit::testing {
namespace {

using namespace std::chrono_literals;

void send_path(live_rig& rig, std::string_view symbol, int from, int to) {
  ou_path prices({.kappa = 0.05}, 1, 7);
  for (int second = from; second < to; ++second) rig.send_tick(symbol, second, prices.next());
}

bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The estimates of a burst of A and then of B, with solves that each take `cost`.
std::vector<std::string> estimates_of_burst(std::string_view config, duration cost, daemon_status& status) {
  simulated_clock clock;
  live_rig rig(config, clock);
  clock.cost_of_reading = cost;
  send_path(rig, "A", 0, 2004);
  send_path(rig, "B", 0, 1507);
  rig.settle();
  status = rig.service.status();
  return live_rig::read(rig.reader, "est.");
}

TEST_CASE("under delay solves are shed, but never the newest of a series, and no estimate changes") {
  for (const std::string step : {"'tick'", "'1s'"}) {
    const std::string config = "fit = 'density'\nwindow = 250\nevery = 10\nstep = " + step;
    daemon_status status;
    const std::vector<std::string> all = estimates_of_burst(config, 0ms, status);
    CHECK(status.service.shed == 0);
    const std::vector<std::string> some = estimates_of_burst(config, 20ms, status);
    CHECK(status.service.shed > all.size() / 2);
    CHECK(status.service.shed + some.size() == all.size());
    CHECK(status.ticks.ticks == 2004 + 1507);
    CHECK(std::ranges::includes(std::set(all.begin(), all.end()), std::set(some.begin(), some.end())));
    for (const std::string_view topic : {"est.density.A ", "est.density.B "}) {
      const auto newest =
          std::ranges::find_if(all.rbegin(), all.rend(), [&](const auto& each) { return mentions(each, topic); });
      CHECK(std::ranges::count(some, *newest) == 1);
    }
  }
}

TEST_CASE("a fit that feeds an alert cannot starve the other series") {
  simulated_clock clock;
  live_rig rig("fit = 'ou'\nwindow = 250\nevery = 1", clock);
  clock.cost_of_reading = 10ms;
  send_path(rig, "BUSY", 0, 3000);  // half a minute of solves
  send_path(rig, "OTHER", 0, 3);
  rig.settle();
  CHECK(rig.service.status().uptime_seconds < 10);
  CHECK(rig.service.status().service.unchecked > 2000);
  CHECK(live_rig::read(rig.reader, "est.ou.OTHER ").size() >= 1);
}

TEST_CASE("health fails while estimates are behind") {
  simulated_clock clock;
  live_rig rig("fit = 'density'\nwindow = 250", clock);
  send_path(rig, "A", 0, 1000);
  REQUIRE(rig.turn() == live_service::feed_state::has_more);
  clock.advance(6s);
  CHECK(rig.faults() == "estimates are 6 s behind");
  rig.settle();
  CHECK(rig.faults().empty());
}

TEST_CASE("ticks that are all late leave a symbol stale, and health failing") {
  simulated_clock clock;
  live_rig rig("fit = 'ou'", clock);
  send_path(rig, "A", -300, 0);
  rig.pass(1s);
  CHECK(rig.faults().empty());
  rig.pass(10s);
  REQUIRE(live_rig::read(rig.reader, "alert.stale").size() == 1);
  send_path(rig, "A", -300, 0);
  rig.pass(200ms);
  CHECK(live_rig::read(rig.reader, "alert.").empty());
  CHECK(rig.service.status().stale == 1);
  CHECK(rig.service.status().feeds[0].state == "stale");
  CHECK(mentions(rig.faults(), "ticks arrive, but none has been used for 11 s"));
  send_path(rig, "A", 10, 12);
  rig.pass(100ms);
  CHECK(rig.service.status().stale == 0);
  CHECK(rig.faults().empty());
}

TEST_CASE("health fails when nothing that arrives can be used") {
  for (const std::string_view message : {R"(tick.A {oops)", R"(tick.A {"price":-1})"}) {
    simulated_clock clock;
    live_rig rig("fit = 'ou'\ntransform = 'log'", clock);
    rig.pass(10s);
    CHECK(rig.faults().empty());
    for (int beat = 0; beat < 70; ++beat) {
      rig.send(message);
      rig.pass(100ms);
    }
    CHECK(mentions(rig.faults(), "none has been used"));
  }
}

/// Makes more estimates than the socket queues for a reader.
void overflow_a_reader(live_rig& rig) {
  for (int second = 0; second < 35'000; ++second) rig.send_tick("A", second, second % 7);
  rig.settle();
}
constexpr std::string_view cheap_estimates = "fit = 'density,hurst'\nwindow = 100000\nevery = 1\nmark = '1s'";

TEST_CASE("a stalled reader costs another reader nothing, and is counted") {
  simulated_clock clock;
  live_rig rig(cheap_estimates, clock);
  const zmq::socket_t stalled = rig.subscribe("", 1);
  rig.heartbeat();
  overflow_a_reader(rig);
  CHECK(live_rig::read(rig.reader, "est.").size() == rig.service.status().service.estimates);
  CHECK(rig.service.status().service.dropped == 1);
  CHECK(rig.faults().empty());
}

TEST_CASE("health fails while a stalled reader holds a recording up") {
  simulated_clock clock;
  live_rig rig(cheap_estimates, clock);
  const zmq::socket_t stalled = rig.subscribe("", 1);
  rig.heartbeat();
  rig.send(R"(recording {"v":1,"state":"begin"})");
  overflow_a_reader(rig);
  rig.pass(6s);
  CHECK(mentions(rig.faults(), "the feeds have been held up for 6 s"));
  CHECK(rig.service.status().service.dropped == 0);
}

TEST_CASE("a recording that stops repeating its marker ends by itself") {
  simulated_clock clock;
  live_rig rig("fit = 'ou'", clock);
  for (int second = 0; second < 10; ++second) {
    rig.send(R"(recording {"v":1,"state":"begin"})");
    rig.pass(1s);
    CHECK(rig.service.status().recording);
  }
  rig.pass(2500ms);
  CHECK_FALSE(rig.service.status().recording);
}

TEST_CASE("a reader that keeps reconnecting sends another only a ration of snapshots") {
  constexpr int series = 3000;
  simulated_clock clock;
  live_rig rig("fit = 'ou,hurst'\nwindow = 250\nevery = 1", clock);
  for (int symbol = 0; symbol < series; ++symbol) send_path(rig, fmt::format("S{}", symbol), 0, 3);
  rig.pass(100ms);
  static_cast<void>(live_rig::read(rig.reader));
  for (int beat = 0; beat < 50; ++beat) {
    const zmq::socket_t flapping = rig.subscribe("est.");
    rig.pass(100ms);
  }
  CHECK(live_rig::read(rig.reader, "est.").size() <= 3 * 2 * series);

  zmq::socket_t late = rig.subscribe("est.");
  rig.pass(7s);
  const std::vector<std::string> snapshots = live_rig::read(late);
  CHECK(std::set(snapshots.begin(), snapshots.end()).size() == 2 * series);
}

TEST_CASE("a reader gets every estimate of its topics, whoever else comes and goes") {
  const std::string config = "fit = 'density,ou'\nwindow = 250\nevery = 10";
  const auto send_both = [](live_rig& rig, int from, int to) {
    send_path(rig, "A", from, to);
    send_path(rig, "AB", from, to);
    rig.settle();
  };
  const auto fresh = [](zmq::socket_t& reader, std::string_view prefix) {
    std::vector<std::string> messages = live_rig::read(reader, prefix);
    std::erase_if(messages, [](const std::string& each) { return mentions(each, "snapshot"); });
    return messages;
  };
  simulated_clock clock;
  live_rig watched(config, clock);
  live_rig rig(config, clock);
  rig.reader.set(zmq::sockopt::unsubscribe, "");
  rig.settle();
  send_both(watched, 0, 300);
  send_both(rig, 0, 300);
  static_cast<void>(fresh(watched.reader, ""));

  // The service has no turn between these subscriptions and the ticks.
  zmq::socket_t stays = rig.subscribe("est.ou.A ");
  zmq::socket_t leaves = rig.subscribe("est.ou.A ");
  send_both(watched, 300, 400);
  send_both(rig, 300, 400);
  leaves.set(zmq::sockopt::unsubscribe, "est.ou.A ");
  rig.settle();
  send_both(watched, 400, 500);
  send_both(rig, 400, 500);
  const std::vector<std::string> expected = fresh(watched.reader, "est.ou.A ");
  CHECK(expected.size() == 20);
  CHECK(fresh(stays, "") == expected);
  CHECK(rig.service.status().service.estimates == watched.service.status().service.estimates);
}

}  // namespace
}  // namespace tickfit::testing
