#include "adapters/input/symbol_summary.hpp"

#include <cmath>
#include <numeric>

namespace tickfit {
namespace {

constexpr double billion = 1e9;

}  // namespace

void symbol_summary::add(const tick& next) noexcept {
  const double billionths = std::abs(next.price) * billion;
  off_any_grid_ = off_any_grid_ || billionths > 0x1p62 ||
                  std::abs(billionths - std::round(billionths)) > 1e-6 + billionths * 0x1p-50;
  if (!off_any_grid_) {
    // A double has fewer than nine decimals for a price in the millions.
    const double resolution = billionths > 0x1p49 ? 1e4 : 1;
    const auto whole =
        static_cast<std::uint64_t>(std::round(billionths / resolution)) * static_cast<std::uint64_t>(resolution);
    if (step_in_billionths_ == 0 || whole % step_in_billionths_ != 0)
      step_in_billionths_ = std::gcd(step_in_billionths_, whole);
  }
  nonpositive += std::uint64_t{next.price <= 0};
  if (ticks++ == 0) {
    first = last = next;
    lowest = highest = next.price;
    return;
  }
  lowest = std::min(lowest, next.price);
  highest = std::max(highest, next.price);
  if (next.time < last.time) {
    ++late;
    if (next.time < first.time) first = next;
    return;
  }
  unchanged += std::uint64_t{snap_equal(next.price, last.price, last.price) == last.price};
  const duration gap = std::min(next.time, last.time + std::chrono::years{11}) - last.time;
  last = next;
  if (gap == duration::zero()) {
    ++equal_times;
    return;
  }
  longest_gap = std::max(longest_gap, gap);
  auto& [count, example] =
      gaps_[static_cast<std::size_t>(std::log2(static_cast<float>(gap.count())) * bins_per_doubling)];
  ++count;
  example = gap;
}

std::optional<double> symbol_summary::price_step() const noexcept {
  if (off_any_grid_ || lowest == highest || step_in_billionths_ <= 1) return std::nullopt;
  return static_cast<double>(step_in_billionths_) / billion;
}

duration symbol_summary::median_gap() const noexcept {
  const std::uint64_t total = ticks - 1 - late - equal_times;
  std::uint64_t seen = 0;
  for (const auto& [count, example] : gaps_) {
    seen += count;
    if (2 * seen > total) return example;
  }
  return {};
}

std::vector<symbol_summary> summarise(file_set& files, split_search& splits) {
  std::vector<symbol_summary> summaries;
  for (std::vector<tick> block; files.read(block);) {
    summaries.resize(files.symbols().size());
    for (const tick& each : block) {
      if (each.symbol >= summaries.size()) continue;
      splits.see(each);
      if (each.has_price()) summaries[each.symbol].add(each);
    }
  }
  summaries.resize(files.symbols().size());
  for (symbol_id symbol = 0; symbol < summaries.size(); ++symbol) {
    for (const auto& file : files.files()) {
      const symbol_counts counts = file->counts_of(symbol);
      summaries[symbol].skipped.malformed += counts.malformed;
      summaries[symbol].skipped.no_price += counts.no_price;
      summaries[symbol].skipped.crossed += counts.crossed;
    }
  }
  return summaries;
}

}  // namespace tickfit
