#include "adapters/pages/solve_history.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/recorder.hpp"

#include <sstream>

namespace tickfit::testing {
namespace {

constexpr std::size_t window = 250;

/// The numbers of the array that `key` names in `json`.
std::vector<double> array_named(const std::string& json, const std::string& key) {
  std::istringstream text(json.substr(json.find('[', json.find('"' + key + '"'))));
  std::vector<double> numbers;
  char mark = 0;
  for (double number = 0; text >> mark && mark != ']' && text >> number;) numbers.push_back(number);
  return numbers;
}

template <class Write> std::string members_of(Write write) {
  std::string text;
  json_writer json(text);
  json.object([&] { write(json); });
  return text;
}

struct historian final : estimate_sink {
  void take(const solve_result& solve) override { history.add(solve, limits); }

  /// Solves at every sample of a series that counts them, but for a spike either way.
  void count_to(std::size_t samples) {
    engine_settings settings = every_sample();
    settings.defaults.fits = fits;
    settings.defaults.window = window;
    settings.defaults.step.reset();
    engine estimator(settings, *this);
    const symbol_id symbol = estimator.symbol("A");
    for (std::size_t i = 0; i < samples; ++i) {
      const double price = i + 37 == samples ? peak : i + 71 == samples ? -peak : static_cast<double>(i);
      estimator.push({at(static_cast<double>(i)), price, symbol});
    }
  }

  [[nodiscard]] std::string times() const {
    return members_of([this](json_writer& json) { history.write_times(json.key("solves")); });
  }

  static constexpr double peak = 6000;
  history_limits limits{.solves = 100, .bytes = SIZE_MAX, .windows = 2};
  std::vector<std::string> fits{"density"};
  solve_history history;
};

TEST_CASE("a history stays within its limits, keeps its extremes, and reaches as far back as it must") {
  for (const std::size_t samples : {90U, 101U, 777U, 5000U}) {
    for (const std::size_t windows : {0U, 2U}) {
      historian sink;
      sink.limits.windows = windows;
      sink.count_to(samples);
      const auto newest = static_cast<double>(samples - 1);
      for (const std::size_t bytes : {SIZE_MAX, std::size_t{4000}, std::size_t{1}}) {
        sink.limits.bytes = bytes;
        sink.history.shrink(sink.limits);
        const std::vector<double> kept = array_named(sink.times(), "last");
        const std::size_t most = std::clamp<std::size_t>(bytes / 80, 8, 100);  // a solve takes over 80 bytes
        CHECK(kept.size() <= most);
        CHECK(kept.size() >= most / 5);
        CHECK(std::ranges::max(kept) == historian::peak);
        CHECK(std::ranges::min(kept) == -historian::peak);
        CHECK(kept.back() == newest);
        CHECK(kept.front() <= (windows == 0 ? 0 : std::max(0.0, newest - 2 * window)));
      }
    }
  }
}

TEST_CASE("a history reads back as it was stored, and no shortened form is taken for one") {
  historian sink;
  sink.count_to(400);
  sink.history.add(alert{.series = "A", .on = true, .time = at(7), .value = 4}, sink.limits);
  const std::string stored = sink.history.pack();
  historian again;
  again.history = solve_history::unpack(stored);
  CHECK(again.times() == sink.times());
  CHECK(again.history.alerts().all("A").at(0).time == at(7));
  for (std::size_t size = 0; size < stored.size(); size += 97)
    CHECK_THROWS(static_cast<void>(solve_history::unpack(std::string_view{stored}.substr(0, size))));
}

TEST_CASE("the forecasts of the window stay within their limit, evenly spaced, and read back as stored") {
  historian sink;
  sink.fits = {"volatility"};
  sink.limits.forecasts = 50;
  sink.count_to(2000);
  const auto forecasts_of = [](const solve_history& history) {
    return members_of([&](json_writer& json) { history.forecasts().write(json.key("forecasts")); });
  };
  for (const std::size_t most : {50U, 25U}) {
    sink.limits.forecasts = most;
    sink.history.shrink(sink.limits);
    const std::vector<double> times = array_named(forecasts_of(sink.history), "time");
    REQUIRE(times.size() == most);
    CHECK(times.front() >= milliseconds_of(at(2000 - window)));
    const double spacing = 1000.0 * window / static_cast<double>(most);
    for (std::size_t i = 1; i < most; ++i) CHECK(times[i] - times[i - 1] == spacing);
    CHECK(forecasts_of(solve_history::unpack(sink.history.pack())) == forecasts_of(sink.history));
  }
}

TEST_CASE("flags that come and go crowd out no change of state, and what is left out is counted") {
  state_history states("ou");
  for (int i = 0; i < 1000; ++i) {
    outcome solved{status::ok, i / 100 % 2 == 0 ? verdict::no_evidence : verdict::reverting, {}};
    solved.flags.set(flag::noisy, i % 2 == 1);
    states.add(at(i), solved, false, 64);
  }
  const std::string text = members_of([&](json_writer& json) { states.write(json, [](timestamp) { return 0U; }); });
  CHECK(std::ranges::count(text, '{') <= 64 + 2);
  CHECK(text.find(R"("of_state":9,"of_flags":999)") != std::string::npos);
  for (int i = 0; i < 1000; i += 100) {
    const std::string time = members_of([&](json_writer& json) { json.member("time", milliseconds_of(at(i))); });
    CHECK(text.find(time.substr(1, time.size() - 2) + ',') != std::string::npos);
  }
}

TEST_CASE("an alert that flaps crowds out no other, and what is left out is counted") {
  alert_history alerts;
  alerts.add({.series = "A", .kind = alert_kind::volatility, .on = true, .time = at(0)}, 50);
  for (int i = 1; i <= 1000; ++i) alerts.add({.series = "A", .on = i % 2 == 1, .time = at(i)}, 50);
  const std::vector<alert> kept = alerts.all("A");
  CHECK(kept.size() <= 50);
  CHECK(kept.front().kind == alert_kind::volatility);
  CHECK(kept.back().time == at(1000));
  const std::string text = members_of([&](json_writer& json) { alerts.write(json, solve_result{}); });
  CHECK(text.find(R"("kind":"reversion","count":)" + std::to_string(1001 - kept.size())) != std::string::npos);
}

}  // namespace
}  // namespace tickfit::testing
