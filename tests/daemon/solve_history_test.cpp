#include "adapters/pages/solve_history.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/recorder.hpp"

#include <sstream>

namespace tickfit::testing {
namespace {

constexpr std::size_t window = 250;

/// The numbers of the last array in `json`.
std::vector<double> last_array(const std::string& json) {
  std::istringstream text(json.substr(json.rfind('[')));
  std::vector<double> numbers;
  char mark = 0;
  for (double number = 0; text >> mark >> number;) numbers.push_back(number);
  return numbers;
}

struct historian final : estimate_sink {
  void take(const solve_result& solve) override { history.add(solve, limits); }

  /// Solves at every sample of a series that counts them.
  void count_to(std::size_t samples) {
    engine_settings settings = every_sample();
    settings.defaults.window = window;
    settings.defaults.step.reset();
    engine estimator(settings, *this);
    const symbol_id symbol = estimator.symbol("A");
    for (std::size_t i = 0; i < samples; ++i)
      estimator.push({at(static_cast<double>(i)), static_cast<double>(i), symbol});
  }

  [[nodiscard]] std::vector<double> kept() const {
    std::string text;
    json_writer json(text);
    history.write_times(json);
    return last_array(text);
  }

  history_limits limits{.solves = 100, .bytes = SIZE_MAX, .windows = 2};
  solve_history history;
};

bool evenly_spaced_until_the_newest(const std::vector<double>& kept) {
  for (std::size_t i = 2; i + 1 < kept.size(); ++i) {
    if (kept[i] - kept[i - 1] != kept[1] - kept[0]) return false;
  }
  return true;
}

TEST_CASE("a history stays within its limits, evenly, and reaches as far back as it must") {
  for (const std::size_t samples : {90U, 101U, 777U, 5000U}) {
    for (const std::size_t windows : {0U, 2U}) {
      historian sink;
      sink.limits.windows = windows;
      sink.count_to(samples);
      const auto newest = static_cast<double>(samples - 1);
      for (const std::size_t bytes : {SIZE_MAX, std::size_t{4000}}) {
        sink.limits.bytes = bytes;
        sink.history.shrink(sink.limits);
        const std::vector<double> kept = sink.kept();
        const std::size_t most = std::min<std::size_t>(100, bytes / 100);  // a solve of `density` takes 120 bytes
        CHECK(kept.size() <= most);
        CHECK(kept.size() >= most / 3);
        CHECK(evenly_spaced_until_the_newest(kept));
        CHECK(kept.back() == newest);
        CHECK(kept.front() <= (windows == 0 ? 0 : std::max(0.0, newest - 2 * window)));
        CHECK(kept.front() >= (windows == 0 ? 0 : newest - 5 * window));
      }
    }
  }
}

}  // namespace
}  // namespace tickfit::testing
