#pragma once
#include "engine/plain_spread.hpp"

#include <memory>
#include <vector>

namespace tickfit {

class state_archive;

/// One ring and the fits that share it. A spread with estimated weights has a `plain_spread` too. Its ring then has the
/// value of holding the spread, and only the fits that forecast read that.
class fit_set {
public:
  /// `series` and what `forecasts` and `spread` point to must outlive it.
  fit_set(const series_info& series, std::size_t window, const series_forecasts& forecasts,
          const spread_facts& spread = {});

  void push(std::span<const double> sample, sample_marks marks) noexcept {
    ring_.push(sample, marks);
    if (ring_.head() % block_size == 0) advance();
  }

  /// Takes in the samples so far, which leaves less for the next solve to do, and changes no result.
  void advance() noexcept;
  /// Fits the whole of `samples` from scratch; they fill the window.
  void load(std::span<const double> samples, std::span<const sample_marks> marks) noexcept;
  /// The same for one dimension and no marks. Returns how many were `usable`; the others are left out.
  std::size_t load(std::span<const double> samples) noexcept;

  /// Changes the samples in [first, end), and fits the window afresh.
  void restate(std::size_t coordinate, const linear_map& change, std::uint64_t first, std::uint64_t end);
  /// The fit at `place` no longer follows the samples. If it is solved after all, it is fitted afresh to the window.
  void set_idle(std::size_t place) noexcept { idle_fits_ |= 1U << place; }
  /// The fit at `place` need give only the parameters with these bits.
  void limit_parameters(std::size_t place, std::uint64_t read) noexcept;

  /// The result stands until the next call. `chosen` has a bit for the place of each fit to solve.
  void solve(flag_set extra, std::uint32_t chosen = UINT32_MAX);
  /// The same between refits. A spread's ratios stand, and so do the fits that hold, whose last solve must have been of
  /// the same prices.
  void hold(flag_set extra, std::uint32_t chosen = UINT32_MAX);
  /// A test that is cheaper than a solve of the fit at `place`. True only if that would not find reversion with a
  /// p-value below this one.
  [[nodiscard]] bool rules_out_reversion(std::size_t place, double p_value) noexcept;
  /// Brings the curves up to date.
  void refresh() noexcept;

  /// The last result, with all that the series and its window say of it.
  [[nodiscard]] solve_result result() noexcept;
  [[nodiscard]] std::span<const estimate> estimates() const noexcept { return estimates_; }
  [[nodiscard]] const sample_ring& ring() const noexcept { return ring_; }
  /// The ring that has every sample of the series: a hedged spread's legs, or else its own.
  [[nodiscard]] const sample_ring& source() const noexcept { return plain_ ? plain_->legs() : ring_; }
  /// A bit for the place of each fit that is not idle.
  [[nodiscard]] std::uint32_t active_fits() const noexcept { return ~idle_fits_; }
  /// A bit for the place of each fit that holds between refits.
  [[nodiscard]] std::uint32_t holding_fits() const noexcept { return holding_fits_; }
  /// Null unless it suits the series. Whoever pushes samples must push their legs to it.
  [[nodiscard]] plain_spread* plain() noexcept { return plain_.get(); }

  /// The last result is part of the state. What `forecasts` and `spread` point to is not.
  void exchange_state(state_archive& archive);

private:
  struct member {
    std::unique_ptr<fit> solver;
    std::vector<parameter> parameters;
    flag_set own_flags;  // of its last solve, without the extra ones
    std::uint64_t read = UINT64_MAX;
  };

  [[nodiscard]] bool reads_plain(std::size_t place) const noexcept { return ((plain_fits_ >> place) & 1U) != 0; }
  [[nodiscard]] bool is_idle(std::size_t place) const noexcept { return ((idle_fits_ >> place) & 1U) != 0; }
  void make_solvers();
  /// Brings the chosen solvers up to date.
  void update(std::uint32_t chosen) noexcept;
  void solve_member(std::size_t place, flag_set extra);

  const series_info* series_;
  series_forecasts forecasts_;
  spread_facts spread_;
  sample_ring ring_;
  accumulator_pool pool_;
  std::unique_ptr<plain_spread> plain_;
  accumulator_pool plain_pool_;
  std::uint32_t plain_fits_ = 0;  // a bit for the place of each that reads it
  std::uint32_t idle_fits_ = 0;
  std::uint32_t holding_fits_ = 0;
  std::uint32_t curveless_fits_ = 0;
  std::vector<member> members_;
  std::vector<estimate> estimates_;
  std::vector<double> newest_;  // of a group
};

}  // namespace tickfit
