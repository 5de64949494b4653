#include "adapters/bus/feed_decoder.hpp"
#include "adapters/bus/tick_encoder.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <random>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

struct feed {
  static constexpr timestamp received{1'800'000'000s};

  void send(std::string_view message) { decoder.decode(message, std::nullopt, received, ticks); }

  symbol_table symbols{100};
  feed_decoder decoder{"feed", native_layout(), symbols};
  std::vector<tick> ticks;
};

TEST_CASE_FIXTURE(feed, "a JSON tick has a price or a quote, and a time in any unit or none") {
  send(R"(tick.A%20B {"time":1767261600.123456789,"price":1.5,"venue":{"x":[1,null,true]}})");
  send(R"(tick.C {"bid":"1.25","ask":1.75,"time":"2026-01-01T10:00:00Z"})");
  send(R"(tick.C { "ask" : 2.75 , "price" : null } )");
  REQUIRE(ticks.size() == 3);
  CHECK(symbols.names() == std::vector<std::string>{"A B", "C"});
  CHECK(ticks[0].time == timestamp{1'767'261'600'123'456'789ns});
  CHECK(ticks[1].price == 1.5);
  CHECK(ticks[2].price == 2);
  CHECK(ticks[2].time == received);
}

TEST_CASE_FIXTURE(feed, "a malformed message is counted and gives no tick") {
  const std::vector<std::string> messages{"",
                                          "tick.A",
                                          "tick. {\"price\":1}",
                                          "tick.A 1",
                                          R"(tick.A {)",
                                          R"(tick.A {"price":1)",
                                          R"(tick.A {"price":1}{})",
                                          R"(tick.A {"price":nil})",
                                          R"(tick.A {"price":1e999})",
                                          R"(tick.A {"price":"cheap"})",
                                          R"(tick.A {"price":[1]})",
                                          R"(tick.A {"price":true})",
                                          R"(tick.A {"price":1,"x":nope})",
                                          R"(tick.A {"price":1,"time":"soon"})",
                                          R"(tick.A {"price":1,"seq":-1})",
                                          "tick.\xff {\"price\":1}",
                                          R"(tick.A {"cost":1})",
                                          "tick.A [1]",
                                          "tick." + std::string(129, 'A') + " {\"price\":1}",
                                          R"(tick.A {"price":1,"x":)" + std::string(5000, '[') +
                                              std::string(5000, ']') + "}",
                                          R"(tick.A {"price":1,"daily":"yes"})",
                                          R"(adjust.A {})",
                                          R"(adjust.A {"ratio":0})",
                                          R"(adjust.A {"ratio":-2})",
                                          R"(adjust.A {"ratio":1e999})",
                                          R"(adjust.A {"ratio":"nan"})",
                                          R"(adjust.A {"ratio":2,"date":"2014-02-30"})",
                                          R"(adjust.A {"ratio":2,"date":"9999-01-01"})",
                                          R"(adjust.A {"ratio":2,"time":"soon"})",
                                          R"(adjust.A {"ratio":2,"time":1,"date":"2014-06-09"})",
                                          R"(adjust. {"ratio":2})",
                                          "adjust.A",
                                          "batch.0 TFB1",
                                          "other {}"};
  for (const std::string& message : messages) send(message);
  CHECK(ticks.empty());
  CHECK(decoder.counts().malformed == messages.size());
  CHECK(decoder.counts().examples.size() == input_counts::max_examples);
}

TEST_CASE_FIXTURE(feed, "a daily tick has its written date, or the UTC date of a number") {
  constexpr timestamp date = std::chrono::sys_days{std::chrono::year{2024} / 1 / 2};
  send(R"(tick.A {"price":1,"time":"2024-01-02"})");
  send(R"(tick.A {"price":1,"time":"2024-01-02T23:00:00-05:00","daily":true})");
  send(R"(tick.A {"price":1,"time":"2024-01-02T00:00:00+09:00","daily":true,"roll":false})");
  send(R"(tick.A {"price":1,"time":1704229200,"daily":true,"roll":true})");
  REQUIRE(ticks.size() == 4);
  for (const tick& each : ticks) {
    CHECK((each.kind == tick_kind::daily && each.time == date && each.after_roll == (&each == &ticks.back())));
  }
  send(R"(tick.A {"price":1,"time":1704229200})");
  send(R"(tick.A {"price":1,"time":"2024-01-02T00:00:00Z","daily":false})");
  CHECK((ticks.at(4).kind == tick_kind::price && ticks.at(5).kind == tick_kind::price));
}

TEST_CASE_FIXTURE(feed, "an adjustment is a split at a date, at a time or at the next tick") {
  send(R"(adjust.A%20B {"ratio":7,"date":"2014-06-09"})");
  send(R"(adjust.C {"ratio":"0.1","time":1767261600})");
  decoder.decode("adjust.C", R"({"ratio":4})", received, ticks);
  REQUIRE(ticks.size() == 3);
  CHECK(symbols.names() == std::vector<std::string>{"A B", "C"});
  CHECK(std::ranges::count(ticks, tick_kind::split, &tick::kind) == 3);
  CHECK((ticks[0].price == 7 && ticks[0].time == std::chrono::sys_days{std::chrono::year{2014} / 6 / 9}));
  CHECK((ticks[1].price == 0.1 && ticks[1].time == timestamp{1'767'261'600s}));
  CHECK((ticks[2].price == 4 && ticks[2].time == earliest_time));
}

TEST_CASE("feeds subscribe to the splits of the chosen symbols") {
  using list = std::vector<std::string>;
  const symbol_choice choice{{"A*", "AB"}, {"X Y"}};
  CHECK(subscriptions_for(native_layout(), choice) ==
        list{"adjust.A", "adjust.X%20Y", "batch.", "recording ", "tick.A", "tick.X%20Y"});
  CHECK(partition_subscriptions(list{"0"}, native_layout(), choice) ==
        list{"adjust.A", "adjust.X%20Y", "batch.0 ", "recording "});
}

TEST_CASE_FIXTURE(feed, "both wire forms give back the ticks, to the bit") {
  const std::vector<tick> sent{{timestamp{-5ns}, 0.1 + 0.2, 0},
                               {timestamp{86400s}, -1e-60, 1},
                               {received + 1ns, 1e22, 0, false, tick_kind::price, true},
                               {timestamp{-48h}, 2, 1, false, tick_kind::daily, true},
                               {timestamp{24h * 20'000}, 2, 1, false, tick_kind::daily},
                               {timestamp{24h * 20'000}, 4, 0, false, tick_kind::split},
                               {received + 1ns, 0.5, 0, false, tick_kind::split},
                               {earliest_time, 3, 1, false, tick_kind::split}};
  tick_encoder encoder(7);
  encoder.add_symbol("a %b");
  encoder.add_symbol("é");
  for (const tick& each : sent) send(encoder.json(each));
  send(encoder.batch(sent));
  REQUIRE(ticks.size() == 2 * sent.size());
  for (std::size_t i = 0; i < ticks.size(); ++i) {
    const tick& given = sent[i % sent.size()];
    CHECK((ticks[i].time == given.time && ticks[i].price == given.price && ticks[i].symbol == given.symbol &&
           ticks[i].kind == given.kind && ticks[i].after_roll == given.after_roll));
  }
}

TEST_CASE_FIXTURE(feed, "a batch with a clock tick or a bad ratio is refused") {
  tick_encoder encoder(7);
  encoder.add_symbol("A");
  send(encoder.batch(std::vector<tick>{{received, 1, 0, false, tick_kind::clock}}));
  send(encoder.batch(std::vector<tick>{{received, 0, 0, false, tick_kind::split}}));
  CHECK(ticks.empty());
  CHECK(decoder.counts().malformed == 2);
}

TEST_CASE_FIXTURE(feed, "a batch cut at any byte is refused whole") {
  tick_encoder encoder(7);
  encoder.add_symbol("ABC");
  const std::string message{encoder.batch(std::vector<tick>(3, {received, 1, 0}))};
  for (std::size_t size = 0; size < message.size(); ++size) send(message.substr(0, size));
  CHECK(ticks.empty());
  CHECK(decoder.counts().malformed == message.size());
}

TEST_CASE("a symbol table tells every name apart, up to its limit") {
  symbol_table table(3000);
  for (int pass = 0; pass < 2; ++pass) {
    for (symbol_id id = 0; id < 3000; ++id) REQUIRE(table.intern(std::string(id % 12, 'X') + std::to_string(id)) == id);
  }
  CHECK(table.intern("one too many") == no_symbol);
}

TEST_CASE("rows split as RFC 4180 says, at any length") {
  using row = std::vector<std::string>;
  CHECK(row_splitter::split_copy(R"(a, "b,""c""" ,,d )", ',') == row{"a", R"(b,"c")", "", "d"});
  CHECK(row_splitter::split_copy(" 1   2 ", ' ') == row{"1", "2"});
  CHECK(row_splitter::split_copy(R"(a,"b)", ',').empty());
  CHECK(row_splitter::split_copy(std::string(max_row_columns, ','), ',').empty());
  row cells;
  std::string line;
  for (std::size_t i = 0; i < 300; ++i) {
    line += (i > 0 ? ";" : "") + cells.emplace_back(i % 7, 'x');
    REQUIRE(row_splitter::split_copy(line, ';') == cells);
  }
}

TEST_CASE("the short cut for plain ticks reads what the general decoder does") {
  const std::vector<std::string> times{
      "1767261600",  "1767261600123",       "1767261600123456",    "1767261600123456789",
      "99999999999", "9999999999999999999", "8835955200000000000", "5",
      "-1767261600", "1767261600.5",        "0000000001",          "99999999999999999"};
  const std::vector<std::string> prices{"1.5",   "100.12345", "-0.25", "7",    "1e3",
                                        "1.2.3", "-",         "0",     "null", std::string(70, '9')};
  const std::vector<std::string> endings{
      "}", R"(,"seq":7})", R"(, "seq": 8})", R"(,"seq":-1})", R"(,"seq":1.5})", R"(,"roll":1})", "}\n", ""};
  layout general = native_layout();
  general.comments = {"#"};  // Any change of the layout turns the short cut off.
  symbol_table symbols;
  for (const std::string_view name : {"A", "A B", "A%20B"}) static_cast<void>(symbols.intern(name));
  feed_decoder quick("feed", native_layout(), symbols);
  feed_decoder slow("feed", general, symbols);
  const auto reading_of = [](feed_decoder& decoder, const std::string& message) {
    std::vector<tick> ticks;
    const feed_message read = decoder.decode(message, std::nullopt, feed::received, ticks);
    std::string text = fmt::format("{} {}", decoder.counts().records, decoder.counts().malformed);
    for (const tick& each : ticks)
      text +=
          fmt::format(" {} {} {} {}", each.time.time_since_epoch().count(), each.price, each.symbol, each.after_roll);
    for (const auto& each : read.numbers) text += fmt::format(" {} {} {}", each.place, each.seq, each.timed);
    return text;
  };
  for (const std::string_view topic : {"tick.A", "tick.A%20B"}) {
    for (const std::string& time : times) {
      for (const std::string& price : prices) {
        for (const std::string& ending : endings) {
          const std::string message = fmt::format(R"({} {{"time":{},"price":{}{})", topic, time, price, ending);
          CAPTURE(message);
          REQUIRE(reading_of(quick, message) == reading_of(slow, message));
        }
      }
    }
  }
  CHECK(quick.counts().malformed < quick.counts().records);
}

}  // namespace
}  // namespace tickfit
