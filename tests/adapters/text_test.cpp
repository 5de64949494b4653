#include "adapters/text/numbers.hpp"
#include "adapters/text/percent_escape.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_reader.hpp"
#include "adapters/text/time_text.hpp"

#include <charconv>
#include <doctest/doctest.h>
#include <random>
#include <tuple>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

std::string read_time(time_reader& reader, time_reader::history& past, std::string_view text) {
  timestamp time;
  return reader.read({}, text, past, time) ? format_time(time) : "refused";
}

std::string read_time(std::string_view text) {
  time_reader reader{time_options{}};
  time_reader::history past;
  return read_time(reader, past, text);
}

TEST_CASE("numbers are read as people write them") {
  const std::vector<std::tuple<std::string_view, char, double>> cases{
      {"1234.5", '.', 1234.5},   {"1,234.5", '.', 1234.5},   {"1.234,5", ',', 1234.5}, {"1 234,5", ',', 1234.5},
      {"1'234.5", '.', 1234.5},  {"$1,234.50", '.', 1234.5}, {"(12.5)", '.', -12.5},   {"−12,5 €", ',', -12.5},
      {"+4.1e-05", '.', 4.1e-5}, {"5.25%", '.', 5.25}};
  for (const auto& [text, mark, expected] : cases) {
    double value = 0;
    CHECK(read_number(text, mark, value));
    CHECK(value == expected);
  }
  for (const std::string_view text : {"", "1,5", "12,34.5", "0,123", "1.2.3", "--1", "1e", "0x10", "1.5 apples", "-"}) {
    double value = 0;
    CHECK_FALSE(read_number(text, '.', value));
  }
}

TEST_CASE("a decimal mark is proven only where the other reading fails") {
  CHECK(proven_decimal_mark("1,5") == ',');
  CHECK(proven_decimal_mark("0,123") == ',');
  CHECK(proven_decimal_mark("1,234,567") == '.');
  CHECK_FALSE(proven_decimal_mark("1,234").has_value());
}

TEST_CASE("the usual spellings of one moment") {
  for (const std::string_view text : {"2024-01-31T14:30:00Z",
                                      "2024-01-31 14:30",
                                      "2024/1/31 14:30:00.000",
                                      "2024.01.31 14:30:00",
                                      "20240131 143000000",
                                      "31.01.2024 14:30",
                                      "31.1.24 2:30 PM",
                                      "31-Jan-2024 14:30:00",
                                      "January 31, 2024 2:30:00 pm",
                                      "Wed, 31 Jan 2024 14:30:00 GMT",
                                      "2024-01-31T09:30:00-05:00",
                                      "2024-01-31 20:00:00 +0530",
                                      "31.01.2024 16:30:00.000 GMT+0200",
                                      "1706711400",
                                      "1706711400000",
                                      "1706711400000000",
                                      "1706711400000000000",
                                      "1.7067114000e+09",
                                      "1,706,711,400,000,000",
                                      "1.706.711.400.000"}) {
    CAPTURE(text);
    CHECK(read_time(text) == "2024-01-31T14:30:00Z");
  }
  CHECK(read_time("1706711400.123456789") == "2024-01-31T14:30:00.123456789Z");
  CHECK(read_time("1954-07") == "1954-07-01T00:00:00Z");
}

TEST_CASE("what is no time is refused") {
  for (const std::string_view text :
       {"2023-02-29", "2024-13-01", "2024-01-31 25:00", "2024-01-31 14:30 CST", "2024-01-31x", "1600-01-01",
        "9999-01-01", "99999999999999999999", "1.70671E+12", "14:30", "01/02/2024", "soon"}) {
    CAPTURE(text);
    CHECK(read_time(text) == "refused");
  }
}

TEST_CASE("local times cross both changes of clocks, and file order settles the repeated hour") {
  time_options local;
  local.zone = "America/New_York";
  time_reader reader(local);
  time_reader::history past;
  const std::vector<std::pair<std::string_view, std::string_view>> rows{
      {"2024-03-10 01:59", "2024-03-10T06:59:00Z"}, {"2024-03-10 02:30", "refused"},
      {"2024-03-10 03:00", "2024-03-10T07:00:00Z"}, {"2024-11-03 00:50", "2024-11-03T04:50:00Z"},
      {"2024-11-03 01:10", "2024-11-03T05:10:00Z"}, {"2024-11-03 01:50", "2024-11-03T05:50:00Z"},
      {"2024-11-03 01:10", "2024-11-03T06:10:00Z"}, {"2024-11-03 01:55", "2024-11-03T06:55:00Z"},
      {"2024-11-03 02:00", "2024-11-03T07:00:00Z"}, {"2025-11-02 00:00", "2025-11-02T04:00:00Z"},
      {"2025-11-02 01:00", "2025-11-02T05:00:00Z"}, {"2025-11-02 01:00", "2025-11-02T06:00:00Z"}};
  for (const auto& [text, expected] : rows) CHECK(read_time(reader, past, text) == expected);
}

TEST_CASE("the short cuts for prices and times agree with the general readers on any text") {
  std::mt19937_64 random(1);
  const auto garbled = [&](std::string text) {
    constexpr std::string_view characters = "0123456789.,:Z+- /";
    for (auto edits = random() % 3; edits > 0 && !text.empty(); --edits) {
      const std::size_t at = random() % text.size();
      text.replace(at, random() % 2, random() % 2, characters[random() % characters.size()]);
    }
    return text;
  };
  int short_prices = 0;
  for (int round = 0; round < 20'000; ++round) {
    const std::string text = garbled(std::to_string(random() % 1000) + '.' + std::to_string(random() % 10'000));
    double quick = 0;
    double general = 0;
    if (!digit_words::read_short_decimal(text, '.', quick)) continue;
    REQUIRE((read_number(text, '.', general) && quick == general));
    ++short_prices;
  }
  CHECK(short_prices > 10'000);

  time_options form;
  form.zone = "UTC+05:30";
  for (const std::string text : {"2024-01-31 14:30:15.123456", "2024-01-31T14:30:15.123456789Z", "2024-01-31 14:59:60",
                                 "31.01.2024 02:30:15,5 PM", "2024-01-31 24:00:00", "2024-01-31 14:30:15+05:30",
                                 "2024-01-31 14:30+05:30", "1706711400123", "1706711400123456789"}) {
    form.time_format = text.find(':') == std::string::npos ? time_format::milliseconds : time_format::text;
    time_reader practised(form);
    time_reader::history past;
    for (int round = 0; round < 5000; ++round) {
      const std::string next = garbled(text);
      time_reader fresh(form);
      CAPTURE(next);
      REQUIRE(read_time(practised, past, next) == read_time(fresh, past, next));
    }
  }
}

TEST_CASE("long integers are read exactly, and any byte that is no digit is refused in any place") {
  std::mt19937_64 random(2);
  for (std::size_t size = 9; size <= 19; ++size) {
    std::string text(size, '9');
    for (int round = 0; round < 200; ++round) {
      std::uint64_t quick = 0;
      std::uint64_t general = 0;
      std::from_chars(text.data(), text.data() + size, general);
      REQUIRE(digit_words::read_long_integer(text, quick));
      REQUIRE(quick == general);
      for (char& digit : text) digit = static_cast<char>('0' + random() % 10);
    }
    for (std::size_t place = 0; place < size; ++place) {
      for (int byte = 0; byte < 256; ++byte) {
        std::string changed = text;
        changed[place] = static_cast<char>(byte);
        std::uint64_t value = 0;
        REQUIRE(digit_words::read_long_integer(changed, value) == (byte >= '0' && byte <= '9'));
      }
    }
  }
}

TEST_CASE("durations") {
  CHECK(read_duration("1h30m") == 90min);
  CHECK(read_duration("0.25s") == 250ms);
  CHECK(format_duration(90min) == "90m");
  for (const std::string_view text : {"", "5", "1y", "-1s", "s", "1e400s", "999999999d"})
    CHECK_FALSE(read_duration(text).has_value());
}

TEST_CASE("any symbol survives a topic, and is harmless on a terminal") {
  const std::string symbol = "a b%20\n\033[2Jé";
  std::string topic;
  append_percent_escaped(topic, symbol);
  CHECK(topic == "a%20b%2520%0A%1B[2Jé");
  std::string buffer;
  CHECK(percent_unescaped(topic, buffer) == symbol);
  CHECK(printable(symbol) == "a b%20\\x0a\\x1b[2Jé");
}

}  // namespace
}  // namespace tickfit
