#pragma once
#include "adapters/settings/sweep_config.hpp"
#include "tickfit/engine/estimate.hpp"

#include <set>

namespace tickfit {

/// What a backtest's closing solves tell of the series that have no estimate, and of why there may be no scores.
class closing_tally {
public:
  /// The variants must outlive it.
  explicit closing_tally(std::span<const variant> variants) : variants_(variants), tallies_(variants.size()) {}

  void take(std::size_t variant_place, const solve_result& closing);

  /// Those of the first variant that have a sample.
  [[nodiscard]] std::size_t series() const noexcept { return names_.size(); }
  /// A line that names the input's symbols, spreads and groups that should have a series and have no sample.
  /// Empty if there are none. Those that are `explained` are passed over.
  [[nodiscard]] std::string without_samples(std::span<const std::string> symbols,
                                            std::span<const std::string> explained) const;
  /// Why no series can have been scored, if a window is the cause; else empty.
  [[nodiscard]] std::string window_fault() const;
  /// Whether there are series, and all are flat.
  [[nodiscard]] bool all_flat() const noexcept { return !names_.empty() && !any_moves_; }

private:
  struct tally {
    bool any_full = false;
    std::uint64_t most_samples = 0;
    std::optional<std::size_t> window;  // of the series with those
  };

  std::span<const variant> variants_;
  std::vector<tally> tallies_;
  std::set<std::string> names_;
  bool any_moves_ = false;
};

}  // namespace tickfit
