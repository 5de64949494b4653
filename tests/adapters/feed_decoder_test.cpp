#include "adapters/bus/feed_decoder.hpp"
#include "adapters/bus/tick_encoder.hpp"

#include <doctest/doctest.h>
#include <random>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

struct feed {
  static constexpr timestamp received{1'800'000'000s};

  feed_notice send(std::string_view message) { return decoder.decode(message, std::nullopt, received, ticks); }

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
                                          R"(tick.A {"price":NaN})",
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
                                          "batch.0 TFB1",
                                          "other {}"};
  for (const std::string& message : messages) send(message);
  CHECK(ticks.empty());
  CHECK(decoder.counts().malformed == messages.size());
  CHECK(decoder.counts().examples.size() == input_counts::max_examples);
}

TEST_CASE_FIXTURE(feed, "sequence numbers reveal gaps and restarts") {
  for (const int seq : {5, 6, 10, 1}) send(R"(tick.A {"price":1,"seq":)" + std::to_string(seq) + "}");
  CHECK(decoder.counts().missing == 3);
  CHECK(decoder.counts().restarts == 1);
  CHECK((!ticks[1].after_gap && ticks[2].after_gap && ticks[3].after_gap));
}

TEST_CASE_FIXTURE(feed, "both wire forms give back the ticks, to the bit, and a lost batch is a gap") {
  const std::vector<tick> sent{
      {timestamp{-5ns}, 0.1 + 0.2, 0}, {timestamp{86400s}, -1e-60, 1}, {received + 1ns, 1e22, 0}};
  tick_encoder encoder(7);
  encoder.add_symbol("a %b");
  encoder.add_symbol("é");
  for (const tick& each : sent) send(encoder.json(each));
  CHECK(send(encoder.batch(sent)) == feed_notice::none);
  REQUIRE(ticks.size() == 6);
  for (std::size_t i = 0; i < ticks.size(); ++i) {
    CHECK((ticks[i].time == sent[i % 3].time && ticks[i].price == sent[i % 3].price &&
           ticks[i].symbol == sent[i % 3].symbol));
  }
  static_cast<void>(encoder.batch(sent));
  CHECK(send(encoder.batch(sent)) == feed_notice::gap);
  CHECK(decoder.counts().missing == 3);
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

}  // namespace
}  // namespace tickfit
