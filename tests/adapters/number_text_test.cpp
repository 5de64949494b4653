#include "adapters/text/number_text.hpp"
#include "adapters/text/time_text.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <ctime>
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <random>

namespace tickfit {
namespace {

template <class Number, class Write> void check_spelling(Number number, Write write) {
  std::array<char, number_room> ours{};
  std::array<char, number_room> standard{};
  const std::string_view written{ours.data(), write(ours.data(), number)};
  const std::string_view expected{standard.data(), std::to_chars(standard.begin(), standard.end(), number).ptr};
  if (written != expected) FAIL(fmt::format("{} is written as {}", expected, written));
}

TEST_CASE("a double is spelled as the standard library spells it") {
  std::mt19937_64 random(1);
  for (int exponent = -120; exponent <= 25; ++exponent) {
    for (std::uint64_t limit = 10; limit <= 100'000'000'000'000'000; limit *= 10) {
      for (const std::uint64_t digits : {limit / 10, limit - 1, 1 + random() % limit, 1 + random() % limit}) {
        const double number = std::stod(fmt::format("{}e{}", digits, exponent));
        for (const double each : {number, -number, std::nextafter(number, 0.0)}) check_spelling(each, write_shortest);
      }
    }
  }
  for (int draw = 0; draw < 20'000; ++draw) {
    if (const auto number = std::bit_cast<double>(random()); std::isfinite(number))
      check_spelling(number, write_shortest);
  }
  std::array<char, number_room> text{};
  CHECK(std::string_view(text.data(), write_shortest(text.data(), -0.0)) == "0");
}

TEST_CASE("a whole number is spelled as the standard library spells it") {
  std::mt19937_64 random(2);
  std::uint64_t power = 1;
  for (int digits = 1; digits <= 20; ++digits, power *= 10) {
    for (const std::uint64_t each : {power - 1, power, power + 1}) check_spelling(each, write_whole);
  }
  for (unsigned draw = 0; draw < 20'000; ++draw) check_spelling(std::uint64_t{random() >> (draw % 64)}, write_whole);
  check_spelling(std::uint64_t{UINT64_MAX}, write_whole);
}

TEST_CASE("a time is spelled as the C library spells it, with as few decimals as are exact") {
  using namespace std::chrono_literals;
  const std::array<std::pair<duration, std::string_view>, 5> fractions{
      {{0ns, "Z"}, {50ms, ".050Z"}, {1us, ".000001Z"}, {10ns, ".000000010Z"}, {999'999'999ns, ".999999999Z"}}};
  for (std::time_t second = -8'500'000'000; second < 8'800'000'000; second += 12'345'679) {
    std::tm parts{};
    std::array<char, time_room> text{};
    const std::string whole(text.data(), std::strftime(text.data(), text.size(), "%FT%T", gmtime_r(&second, &parts)));
    for (const auto& [fraction, ending] : fractions)
      REQUIRE(format_time(timestamp{std::chrono::seconds{second} + fraction}) == whole + std::string(ending));
  }
}

}  // namespace
}  // namespace tickfit
