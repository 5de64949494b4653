#pragma once
#include "tickfit/engine/estimate.hpp"
#include "tickfit/pairs/two_way_test.hpp"

namespace tickfit {

class state_archive;

/// A spread with estimated weights as the window itself hedges it: the first leg less each other times its ratio.
/// The legs' sums slide. The spread's samples all change with the ratios, so they are laid out afresh when needed.
class plain_spread {
public:
  /// Only levels and logarithms are hedged so. A spread's returns are those of holding it.
  [[nodiscard]] static bool suits(const series_info& series) noexcept;

  /// `series` must outlive it.
  plain_spread(const series_info& series, std::size_t window);

  void push(std::span<const double> levels, sample_marks marks) noexcept {
    legs_.push(levels, marks);
    if (legs_.head() % block_size == 0) test_.advance(legs_);
  }
  void restate(std::size_t leg, const linear_map& change) noexcept;
  /// Finds the window's ratios, and tests it.
  void solve() noexcept;
  /// Fills `ring` with the window, in the ratios of the last solve. O(window).
  void lay_out() noexcept;

  /// Withdraws what a fit of `ring` cannot defend: a verdict that the legs' test denies, a least rate that stale
  /// legs could explain, and all if there is no hedge.
  void review(estimate& fitted, std::span<parameter> parameters) const noexcept;

  /// These two are empty if the last solve found no ratios.
  [[nodiscard]] std::optional<double> value_of(std::span<const double> levels) const noexcept;
  [[nodiscard]] std::optional<double> last() const noexcept;
  [[nodiscard]] hedge_ratios hedge() const noexcept;

  /// Its samples are numbered from the window's first.
  [[nodiscard]] const sample_ring& ring() const noexcept { return ring_; }
  [[nodiscard]] const sample_ring& legs() const noexcept { return legs_; }
  [[nodiscard]] std::uint64_t samples() const noexcept { return legs_.head(); }
  [[nodiscard]] spread_facts facts() const noexcept { return {&tested_, &gross_value_}; }

  void exchange_state(state_archive& archive);

private:
  [[nodiscard]] double mean_wait(std::size_t leg) const noexcept;
  [[nodiscard]] bool may_be_catching_up(const parameter& kappa) const noexcept;
  [[nodiscard]] leg_values levels_at(std::uint64_t index) const noexcept;

  std::span<const std::string> names_;
  double step_length_;
  bool logarithms_;
  sample_ring legs_;
  two_way_test test_;
  sample_ring ring_;
  two_way_estimate tested_;  // its weights are 0 if it has none
  leg_values ratios_{};
  double gross_value_ = 0;
  double longest_wait_ = 0;  // in steps, between the moves of the leg that moves least often
};

}  // namespace tickfit
