#include "tests/support/paths.hpp"
#include "tests/support/recorder.hpp"

namespace tickfit::testing {
namespace {

/// Takes one solve in `stride`, or only the closing one if that is 0.
struct sparse_reader final : estimate_sink {
  explicit sparse_reader(std::uint64_t one_in) : stride(one_in) {}

  void take(const solve_result& solve) override {
    recorder copy;
    copy.take(solve);
    std::string& line = rows[{std::string(solve.series), solve.seq}];
    line = std::to_string(solve.fitted.time_since_epoch().count());
    for (const recorded& each : copy.estimates) line += each.exact;
  }
  void alerted(const alert& change) override {
    alerts.push_back(std::string(change.series) + std::string(change.name()) + (change.on ? " on " : " off ") +
                     std::to_string(change.time.time_since_epoch().count()) + std::to_string(change.value.value_or(0)));
    reversions += std::size_t{change.kind == alert_kind::reversion};
  }
  [[nodiscard]] bool wants(std::uint64_t seq) override { return stride > 0 && seq % stride == 0; }
  [[nodiscard]] bool wants_only_closing() override { return stride == 0; }

  std::uint64_t stride;
  std::map<std::pair<std::string, std::uint64_t>, std::string> rows;
  std::vector<std::string> alerts;
  std::size_t reversions = 0;
};

/// A reverts for a while and then wanders. It is what hedging B with C leaves.
void read_bars(const engine_settings& settings, sparse_reader& reader) {
  constexpr std::size_t length = 1300;
  const std::vector<double> pulled = ou_samples(length, 0.15, 1);
  const std::vector<double> free = ou_samples(length, 0, 2);
  const std::vector<double> other = ou_samples(length, 0, 3);
  engine estimator(settings, reader);
  for (std::size_t i = 0; i < length; ++i) {
    const double price = 500 + (i < 600 ? pulled[i] : free[i] - free[600]);
    estimator.push({at(static_cast<double>(i)), price, estimator.symbol("A")});
    estimator.push({at(static_cast<double>(i)), price + 3 * other[i], estimator.symbol("B")});
    estimator.push({at(static_cast<double>(i)), 300 + other[i], estimator.symbol("C")});
  }
  estimator.finish();
}

TEST_CASE("whichever solves are skipped between and at refits, the others and the alerts are the same") {
  for (const auto& [refit, has_rule] : {std::pair{1U, false}, {9U, false}, {9U, true}}) {
    engine_settings settings;
    series_settings& each = settings.defaults;
    each.fits = {"density", "ou", "hurst", "transition"};
    each.bars = true;
    each.window = 400;
    each.every = 1;
    each.refit = refit;
    if (has_rule) each.alert_rules = {{"far", "ou", "window_z", true, true, 1.5, 0.5}};
    settings.symbols = {"A"};
    settings.composites = {{"hedged", {"B", "C"}, each, composite::hedged_spread, {}, 300}};
    sparse_reader all(1);
    read_bars(settings, all);
    CHECK(all.reversions >= 4);
    for (const std::uint64_t stride : {0U, 7U}) {
      sparse_reader some(stride);
      read_bars(settings, some);
      CHECK(some.alerts == all.alerts);
      CHECK(some.rows.size() >= 2);
      CHECK(std::ranges::includes(all.rows, some.rows));
    }
  }
}

}  // namespace
}  // namespace tickfit::testing
