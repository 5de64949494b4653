#pragma once
#include "adapters/input/split_search.hpp"

#include <array>

namespace tickfit {

/// What an input holds of one symbol, gathered in constant memory.
class symbol_summary {
public:
  void add(const tick& next) noexcept;

  /// The greatest decimal step that all prices are multiples of; empty if there is none down to 1e-9,
  /// or the price never changes.
  [[nodiscard]] std::optional<double> price_step() const noexcept;
  /// Between distinct times, within 9%; zero if there are none.
  [[nodiscard]] duration median_gap() const noexcept;

  std::uint64_t ticks = 0;
  tick first;  ///< in order of time
  tick last;
  double lowest = 0;
  double highest = 0;
  duration longest_gap{};
  std::uint64_t late = 0;
  std::uint64_t equal_times = 0;
  std::uint64_t unchanged = 0;  ///< ticks at the price of the one before
  std::uint64_t nonpositive = 0;
  symbol_counts skipped;

private:
  static constexpr std::size_t bins_per_doubling = 8;

  std::uint64_t step_in_billionths_ = 0;
  bool off_any_grid_ = false;
  // Gaps, in bins that are even in their logarithm, with the last gap seen in each.
  std::array<std::pair<std::uint64_t, duration>, 64 * bins_per_doubling> gaps_{};
};

/// Reads the files to their end. The result is indexed like their symbols. `splits` sees each tick too.
[[nodiscard]] std::vector<symbol_summary> summarise(file_set& files, split_search& splits);

}  // namespace tickfit
