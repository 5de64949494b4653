#include "tickfit/pairs/pair_scan.hpp"

#include "tickfit/pairs/two_way_test.hpp"
#include "tickfit/window/windowed.hpp"

#include <numbers>
#include <numeric>
#include <random>
#include <tuple>
#include <utility>

namespace tickfit {
namespace {

/// One call of `engle_granger_block`.
struct scan_block {
  std::size_t first_row;
  std::span<const std::uint32_t> left;
  std::span<const std::uint32_t> right;
};

/// The columns are in order of their starts. Those of one start are tested with each other, and with all before them.
std::vector<scan_block> scan_blocks(std::span<const std::uint32_t> columns, std::span<const std::size_t> starts) {
  constexpr std::size_t most_columns = 256;
  std::vector<scan_block> blocks;
  for (std::size_t done = 0; done < columns.size();) {
    const std::size_t start = starts[columns[done]];
    std::size_t count = 1;
    while (count < most_columns && done + count < columns.size() && starts[columns[done + count]] == start) ++count;
    const std::span<const std::uint32_t> newer = columns.subspan(done, count);
    for (std::size_t older = 0; older < done; older += most_columns)
      blocks.push_back({start, columns.subspan(older, std::min(most_columns, done - older)), newer});
    if (count > 1) blocks.push_back({start, newer, {}});
    done += count;
  }
  return blocks;
}

/// The rule of Benjamini and Hochberg passes the p-value of this rank, from 1, at any rate from the result on.
double least_passing_rate(double p_value, std::size_t rank, std::size_t tested) noexcept {
  return p_value * static_cast<double>(tested) / static_cast<double>(rank);
}

void describe_spread(std::span<const double> a, std::span<const double> b, scanned_pair& pair) noexcept {
  const auto spread = [&](std::size_t row) { return a[row] - pair.hedge * b[row]; };
  const auto n = static_cast<double>(a.size());
  pair.last = spread(a.size() - 1);
  double total = 0;
  double squares = 0;
  for (std::size_t row = 0; row < a.size(); ++row) {
    const double offset = spread(row) - pair.last;
    total += offset;
    squares += offset * offset;
  }
  pair.mean = pair.last + total / n;
  pair.deviation = std::sqrt((squares - total * total / n) / (n - 1));
}

scanned_pair second_stage(const engle_granger_pair& first, const universe& prices, row_range rows, bool bars) {
  const universe::column& a = prices.columns[first.legs.a];
  const universe::column& b = prices.columns[first.legs.b];
  const auto breaks = [](const universe::column& leg, std::size_t row) {
    return !leg.breaks.empty() && leg.breaks[row];
  };
  windowed<two_way_test> test({.window = rows.size(), .bars = bars, .dimension = 2});
  for (std::size_t row = rows.first; row < rows.end; ++row)
    test.push(std::array{a.values[row], b.values[row]}, {.after_break = breaks(a, row) || breaks(b, row)});
  const two_way_estimate found = test.solve();

  scanned_pair pair;
  static_cast<engle_granger_pair&>(pair) = first;
  pair.n = rows.size();
  pair.hedge = found.status == status::ok ? -found.weights[1] : NAN;
  describe_spread(a.in(rows), b.in(rows), pair);
  if (found.p_value && !found.flags.has(flag::smooth))
    pair.p_value = std::max(*found.p_value, engle_granger_p_value(first.worse_t()));
  if (found.verdict == verdict::reverting && pair.p_value < pair_significance) pair.verdict = verdict::reverting;
  if (found.rate && found.rate->value > 0) pair.half_life = std::numbers::ln2 / found.rate->value;
  return pair;
}

auto first_stage_rank(const engle_granger_pair& pair) noexcept {
  return std::tuple(pair.worse_t(), pair.legs.a, pair.legs.b);
}

}  // namespace

void run_in_turn(std::size_t count, const std::function<void(std::size_t)>& job) {
  for (std::size_t i = 0; i < count; ++i) job(i);
}

pair_scan::pair_scan(const universe& prices, row_range window, const scan_options& options, job_runner run)
    : prices_(&prices), window_(window), options_(options), run_(std::move(run)), starts_(prices.columns.size()) {
  run_first_stage();
  control_discoveries();
}

void pair_scan::run_first_stage() {
  std::vector<std::uint32_t> columns;
  for (std::uint32_t column = 0; column < starts_.size(); ++column) {
    const std::span<const double> values = prices_->columns[column].in(window_);
    const auto rows =
        static_cast<std::size_t>(std::ranges::find_if_not(values.rbegin(), values.rend(), usable) - values.rbegin());
    starts_[column] = window_.end - rows;
    (rows >= min_samples ? columns : left_out_).push_back(column);
    if (rows >= min_samples && rows < window_.size()) ++late_;
  }
  std::ranges::stable_sort(columns, {}, [this](std::uint32_t column) { return starts_[column]; });
  const std::vector<scan_block> blocks = scan_blocks(columns, starts_);
  std::vector<std::vector<engle_granger_pair>> found(blocks.size());
  run_(blocks.size(), [&](std::size_t i) {
    const scan_block& block = blocks[i];
    found[i] = engle_granger_block(*prices_, {block.first_row, window_.end}, block.left, block.right, options_.lags);
  });
  pairs_.reserve(columns.size() * columns.size() / 2);
  for (std::vector<engle_granger_pair>& each : found)
    std::ranges::copy(std::exchange(each, {}), std::back_inserter(pairs_));
}

void pair_scan::control_discoveries() {
  std::size_t survivors = first_stage_under(std::nextafter(options_.fdr, 2.0));
  sort_first(survivors);
  while (survivors > 0 &&
         least_passing_rate(engle_granger_p_value(pairs_[survivors - 1].worse_t()), survivors, tested()) > options_.fdr)
    --survivors;
  examine_first(survivors);
  thresholds_.resize(survivors);
  double least = 1;
  for (std::size_t rank = survivors; rank > 0; --rank) {
    const double p_value = ranked_[rank - 1].p_value;
    least = std::min(least, least_passing_rate(p_value, rank, tested()));
    thresholds_[rank - 1] = {p_value, least};
    if (least <= options_.fdr) ++passed_;
  }
}

std::size_t pair_scan::first_stage_under(double level) const noexcept {
  // The p-value rises with t, so one bisection stands for them all.
  constexpr double widest_t = 20;
  constexpr int halvings = 60;
  if (level > 1) return tested();
  double under = -widest_t;
  double over = widest_t;
  for (int i = 0; i < halvings; ++i) {
    const double middle = std::midpoint(under, over);
    (engle_granger_p_value(middle) < level ? under : over) = middle;
  }
  return static_cast<std::size_t>(
      std::ranges::count_if(pairs_, [under](const engle_granger_pair& pair) { return pair.worse_t() <= under; }));
}

void pair_scan::sort_first(std::size_t count) {
  if (count <= sorted_) return;
  const std::span<engle_granger_pair> rest = std::span(pairs_).subspan(sorted_);
  const std::span<engle_granger_pair> wanted = rest.first(count - sorted_);
  const auto before = [](const auto& one, const auto& other) {
    return first_stage_rank(one) < first_stage_rank(other);
  };
  std::ranges::nth_element(rest, wanted.end(), before);
  std::ranges::sort(wanted, before);
  sorted_ = count;
}

void pair_scan::examine_first(std::size_t count) {
  sort_first(count);
  const std::vector<scanned_pair> more = examined(std::span(pairs_).first(count).subspan(ranked_.size()));
  ranked_.insert(ranked_.end(), more.begin(), more.end());
  std::ranges::sort(ranked_, {},
                    [](const scanned_pair& pair) { return std::pair(pair.p_value, first_stage_rank(pair)); });
}

std::vector<scanned_pair> pair_scan::examined(std::span<const engle_granger_pair> pairs) const {
  constexpr std::size_t pairs_per_job = 16;
  std::vector<scanned_pair> found(pairs.size());
  run_((pairs.size() + pairs_per_job - 1) / pairs_per_job, [&](std::size_t job) {
    for (std::size_t i = job * pairs_per_job; i < std::min(pairs.size(), (job + 1) * pairs_per_job); ++i) {
      const std::size_t start = std::max(starts_[pairs[i].legs.a], starts_[pairs[i].legs.b]);
      found[i] = second_stage(pairs[i], *prices_, {start, window_.end}, options_.bars);
    }
  });
  return found;
}

double pair_scan::q_value(double p_value) const noexcept {
  const auto next = std::ranges::lower_bound(thresholds_, p_value, {}, &threshold::p_value);
  return next == thresholds_.end() ? 1 : next->q_value;
}

std::vector<scanned_pair> pair_scan::best(std::size_t count) {
  count = std::min(count, tested());
  if (count == 0) return {};
  // The second stage only raises a p-value, so no pair that is worse in the first can come before these.
  const auto is_settled = [&] {
    return ranked_.size() >= count &&
           ranked_[count - 1].p_value <= engle_granger_p_value(pairs_[ranked_.size() - 1].worse_t());
  };
  while (ranked_.size() < tested() && count > passed_ && !is_settled())
    examine_first(std::min(tested(), 2 * std::max(count, ranked_.size())));
  std::vector<scanned_pair> first(ranked_.begin(), ranked_.begin() + static_cast<std::ptrdiff_t>(count));
  for (scanned_pair& pair : first) pair.q_value = q_value(pair.p_value);
  return first;
}

std::vector<scanned_pair> pair_scan::at_random(std::size_t count, std::uint64_t seed) const {
  if (pairs_.empty()) return {};
  std::mt19937_64 random(seed);
  std::vector<engle_granger_pair> drawn(count);
  for (engle_granger_pair& pair : drawn) pair = pairs_[random() % pairs_.size()];
  std::vector<scanned_pair> found = examined(drawn);
  for (scanned_pair& pair : found) pair.q_value = q_value(pair.p_value);
  return found;
}

}  // namespace tickfit
