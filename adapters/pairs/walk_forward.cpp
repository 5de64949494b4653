#include "adapters/pairs/walk_forward.hpp"

#include "tickfit/scoring/ratio_of_sums.hpp"

#include <cmath>

namespace tickfit {
namespace {

quantity with_batch_interval(double value, const batch_errors& errors, double least_variance) {
  const double variance = errors.variance();
  if (!std::isfinite(variance)) return {value};
  return quantity::symmetric(value, std::sqrt(std::max(variance, least_variance)));
}

/// That of a share of independent pairs (Agresti and Coull 1998). A few periods may agree exactly by luck.
double least_share_variance(const ratio_of_sums& share) {
  const auto count = static_cast<double>(share.count());
  const double shrunk = (share.ratio() * count + 2) / (count + 4);
  return shrunk * (1 - shrunk) / (count + 4);
}

/// Fills in one measure of a record that has pairs.
template <class Value>
void compare_with_chance(walk_record& record, parameter walk_means::* measure, Value followed_pair::* value) {
  ratio_of_sums picks;
  ratio_of_sums random;
  std::uint64_t period = 0;
  for (std::size_t i = 0; i < record.pairs.size(); ++i) {
    const walked_pair& pair = record.pairs[i];
    if (i > 0 && pair.rows.first != record.pairs[i - 1].rows.first) ++period;
    (pair.at_random ? random : picks).add(period, static_cast<double>(pair.followed.*value), 1);
  }
  batch_errors of_difference = picks.errors();
  of_difference.add(random.errors(), -1);
  const double picks_floor = std::is_same_v<Value, bool> ? least_share_variance(picks) : 0;
  const double random_floor = std::is_same_v<Value, bool> ? least_share_variance(random) : 0;
  record.picks.*measure = with_batch_interval(picks.ratio(), picks.errors(), picks_floor);
  record.random.*measure = with_batch_interval(random.ratio(), random.errors(), random_floor);
  record.difference.*measure =
      with_batch_interval(picks.ratio() - random.ratio(), of_difference, picks_floor + random_floor);
}

}  // namespace

walk_record walk_forward(const universe& prices, const walk_plan& plan, const job_runner& run) {
  constexpr std::size_t random_per_pick = 4;
  walk_record record;
  for (std::size_t end = plan.window; end + plan.period <= prices.columns.front().values.size(); end += plan.period) {
    ++record.periods;
    pair_scan scan(prices, {end - plan.window, end}, plan.scan, run);
    const std::size_t picks = std::min(scan.passed(), plan.most_picks);
    if (picks == 0) continue;
    ++record.periods_with_picks;
    std::vector<scanned_pair> chosen = scan.best(picks);
    std::ranges::copy(scan.at_random(random_per_pick * picks, end), std::back_inserter(chosen));
    const std::size_t before = record.pairs.size();
    const row_range ahead{end, end + plan.period};
    record.pairs.resize(before + chosen.size());
    run(chosen.size(), [&](std::size_t i) {
      record.pairs[before + i] = {chosen[i], follow_pair(prices, chosen[i], ahead, plan.terms), ahead, i >= picks};
    });
  }
  if (record.pairs.empty()) return record;
  if (plan.period >= min_bars) compare_with_chance(record, &walk_means::reverted, &followed_pair::reverted);
  compare_with_chance(record, &walk_means::net_return, &followed_pair::net_return);
  return record;
}

}  // namespace tickfit
