#include "adapters/bus/feed_merger.hpp"
#include "adapters/bus/hold_limits.hpp"
#include "adapters/bus/tick_encoder.hpp"

#include <deque>
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <random>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

/// Feeds, with what the daemon would apply of them. A gap of unknown symbols marks the next tick.
struct merged_feeds {
  explicit merged_feeds(const std::vector<bool>& bound) : merger(bound) {
    for (std::size_t feed = 0; feed < bound.size(); ++feed) decoders.emplace_back("feed", native_layout(), symbols);
  }

  void send(std::size_t feed, std::string_view text) {
    std::vector<tick> ticks;
    const feed_message message = decoders[feed].decode(text, std::nullopt, now, ticks);
    const bool after_gap = merger.take(feed, message, now, ticks);
    keep(ticks, after_gap);
  }

  void send(std::size_t feed, std::size_t seq, std::size_t second, std::size_t price) {
    send(feed, fmt::format(R"(tick.A {{"time":{},"price":{},"seq":{}}})", 1'767'261'600 + second, price, seq));
  }

  void wait(duration time) {
    now += time;
    std::vector<tick> ticks;
    while (const auto after_gap = merger.release(now, ticks)) keep(ticks, *after_gap);
  }

  void keep(std::vector<tick>& ticks, bool after_gap) {
    if (after_gap) ticks.at(0).after_gap = true;
    passed.insert(passed.end(), ticks.begin(), ticks.end());
  }

  [[nodiscard]] std::ptrdiff_t gaps() const { return std::ranges::count(passed, true, &tick::after_gap); }

  timestamp now{1'800'000'000s};
  symbol_table symbols{100};
  std::deque<feed_decoder> decoders;
  feed_merger merger;
  std::vector<tick> passed;
};

TEST_CASE("on a lone feed, sequence numbers reveal gaps and restarts at once") {
  merged_feeds one({false});
  for (const int seq : {5, 6, 10, 1}) one.send(0, fmt::format(R"(tick.A {{"price":1,"seq":{}}})", seq));
  CHECK(one.merger.counts().missing == 3);
  CHECK(one.merger.counts().restarts == 1);
  REQUIRE(one.passed.size() == 4);
  CHECK((!one.passed[1].after_gap && one.passed[2].after_gap && one.passed[3].after_gap));
}

TEST_CASE("a morning that is sent again is one restart and no gap") {
  for (const bool bound : {false, true}) {
    merged_feeds one({bound});
    for (std::size_t seq = 300; seq <= 1000; ++seq) one.send(0, seq, seq / 3, seq);
    one.wait(2s);
    for (std::size_t seq = bound ? 280 : 1; seq <= 1100; ++seq) one.send(0, seq, seq / 3, seq);
    CHECK(one.passed.size() == 801);
    CHECK(one.gaps() == 0);
    CHECK(one.merger.counts().restarts == 1);
  }
}

TEST_CASE("a restart that two paths bring is one gap, even after a time far ahead") {
  for (const std::vector<bool>& bound : {std::vector{false, false}, std::vector{true}}) {
    merged_feeds two(bound);
    const auto send = [&](std::size_t feed, std::size_t i) { two.send(feed, i % 500 + 1, i == 490 ? 90'000 : i, i); };
    for (std::size_t i = 0; i < 1020; ++i) {
      if (i < 1000) send(0, i);
      if (i >= 20) send(bound.size() - 1, i - 20);
    }
    REQUIRE(two.passed.size() == 1000);
    CHECK(std::ranges::is_sorted(two.passed, {}, &tick::price));
    CHECK(two.gaps() == 1);
  }
}

/// Two venues send 2,100 ticks each, in bursts. The second one's numbers are `offset` higher.
void send_by_turns(merged_feeds& to, std::size_t feeds, std::array<std::size_t, 2> venues, std::size_t offset,
                   std::size_t burst) {
  for (std::size_t start = 0; start < 2100; start += burst) {
    for (const std::size_t venue : venues) {
      for (std::size_t i = start; i < start + burst; ++i)
        to.send(venue % feeds, 1 + i + venue * offset, i, 100 + venue);
    }
  }
}

TEST_CASE("venues with sequences of their own keep all their ticks") {
  for (const std::vector<bool>& bound : {std::vector{false, false}, std::vector{true}}) {
    for (const std::size_t offset : {0U, 3U, 40U, 5000U}) {
      for (const std::size_t burst : {1U, 7U, 300U}) {
        for (const std::size_t first : {0U, 1U}) {
          if (offset > 0 && offset < 100 && first == 1) continue;  // its first tick passes for a late copy
          CAPTURE(bound.size());
          CAPTURE(offset);
          CAPTURE(burst);
          CAPTURE(first);
          merged_feeds two(bound);
          send_by_turns(two, bound.size(), {first, 1 - first}, offset, burst);
          two.wait(1s);
          CHECK(two.passed.size() == 4200);
          CHECK(two.gaps() == 0);
        }
      }
    }
  }
}

TEST_CASE("a hole is waited on for a bounded time and number of ticks") {
  merged_feeds two({false, false});
  two.send(0, 1, 1, 1);
  two.send(0, 3, 3, 3);
  two.wait(longest_hold / 2);
  CHECK(two.passed.size() == 1);
  two.wait(longest_hold / 2);
  CHECK((two.passed.size() == 2 && two.gaps() == 1));
  two.send(1, 2, 2, 2);
  CHECK(two.passed.size() == 2);
  for (std::size_t seq = 5; seq <= 5 + most_held_ticks; ++seq) two.send(0, seq, seq, seq);
  CHECK((two.passed.size() == 3 + most_held_ticks && two.gaps() == 2));
}

TEST_CASE("copies of splits and of ticks with no time pass once, and a retired symbol starts afresh") {
  merged_feeds two({false, false});
  for (const std::string_view message :
       {R"(tick.A {"price":1,"seq":1})", R"(adjust.A {"ratio":2})", R"(tick.A {"price":1,"seq":2})",
        R"(adjust.A {"ratio":2,"date":"2026-01-05"})"}) {
    two.send(0, message);
    two.wait(1ms);
    two.send(1, message);
  }
  CHECK(two.passed.size() == 4);
  two.merger.forget(0);
  two.send(1, R"(tick.A {"price":1,"seq":1})");
  CHECK((two.passed.size() == 5 && two.gaps() == 0));
}

TEST_CASE("a lost batch is a gap, and so is a new run") {
  merged_feeds one({false});
  const std::vector<tick> ticks(3, {one.now, 1, 0});
  for (const std::uint64_t run : {7U, 8U}) {
    tick_encoder encoder(run);
    encoder.add_symbol("A");
    one.send(0, encoder.batch(ticks));
    static_cast<void>(encoder.batch(ticks));
    one.send(0, encoder.batch(ticks));
  }
  CHECK((one.passed.size() == 12 && one.gaps() == 3));
  CHECK((one.merger.counts().missing == 6 && one.merger.counts().restarts == 1));
}

/// One publisher's ticks, of which many share a time and a price, with a message for each.
struct numbered_stream {
  numbered_stream(std::mt19937& random, std::size_t count, bool batches) {
    tick_encoder encoder(7);
    encoder.add_symbol("A");
    for (tick next{timestamp{1'767'261'600s}, 100, 0}; ticks.size() < count;) {
      if (random() % 4 == 0) next.time += 1s;
      if (random() % 4 == 0) next.price += 1;
      ticks.push_back(next);
      messages.emplace_back(batches ? encoder.batch({&next, 1}) : encoder.json(next));
    }
  }

  std::vector<tick> ticks;
  std::vector<std::string> messages;
};

/// The places of the ticks that one path brings. The first path has the first tick.
std::deque<std::size_t> random_path(std::mt19937& random, std::size_t count, bool is_first) {
  const std::size_t start = is_first || random() % 2 == 0 ? 0 : random() % count;
  const std::size_t end = random() % 2 == 0 ? count : start + 1 + random() % (count - start);
  const std::size_t one_lost_in = std::size_t{3} << (random() % 10);
  std::deque<std::size_t> path{start};
  for (std::size_t place = start + 1; place < end; ++place) {
    if (random() % one_lost_in != 0) path.push_back(place);
  }
  return path;
}

TEST_CASE("paths with any losses, lags and interleaving give their union, in order, with a gap where all lost") {
  constexpr std::size_t count = 3000;
  for (unsigned seed = 0; seed < 240; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const numbered_stream stream(random, count, seed % 3 == 0);
    std::vector<std::deque<std::size_t>> paths(2 + random() % 2);
    std::set<std::size_t> brought;
    std::size_t messages = 0;
    for (auto& path : paths) {
      path = random_path(random, count, &path == &paths.front());
      brought.insert(path.begin(), path.end());
      messages += path.size();
    }

    merged_feeds feeds(seed % 2 == 0 ? std::vector{true} : std::vector(paths.size(), false));
    const std::size_t longest_burst = std::size_t{1} << (random() % 13);
    for (std::size_t turn = 0, left = messages; left > 0; turn = random() % paths.size()) {
      for (std::size_t burst = 1 + random() % longest_burst; burst > 0 && !paths[turn].empty(); --burst, --left) {
        feeds.send(turn % feeds.decoders.size(), stream.messages[paths[turn].front()]);
        paths[turn].pop_front();
      }
    }
    feeds.wait(1s);

    REQUIRE(feeds.passed.size() == brought.size());
    const auto is_right = [&](const tick& got, std::size_t place) {
      return got.time == stream.ticks[place].time && got.price == stream.ticks[place].price &&
             got.after_gap == (place > 0 && !brought.contains(place - 1));
    };
    CHECK(std::ranges::equal(feeds.passed, brought, is_right));
    CHECK(feeds.merger.counts().missing == *brought.rbegin() + 1 - brought.size());
    CHECK(feeds.merger.counts().overlapping == messages - brought.size());
  }
}

}  // namespace
}  // namespace tickfit
