#pragma once
#include "tickfit/engine/estimate.hpp"
#include "tickfit/engine/settings.hpp"

#include <memory>
#include <vector>

namespace tickfit {

/// One ring and the fits that share it.
class fit_set {
public:
  fit_set(const series_settings& settings, std::size_t window, std::size_t dimension);

  void push(std::span<const double> sample, sample_marks marks) noexcept {
    ring_.push(sample, marks);
    if (ring_.head() % block_size == 0) advance();
  }

  /// Fits the whole of `samples` from scratch; they fill the window.
  void load(std::span<const double> samples, std::span<const sample_marks> marks) noexcept;
  /// The same for one dimension and no marks. Returns how many were `usable`; the others are left out.
  std::size_t load(std::span<const double> samples) noexcept;

  /// The result stands until the next call. `chosen` has a bit for the place of each fit to solve.
  std::span<const estimate> solve(flag_set extra, std::uint32_t chosen = UINT32_MAX) noexcept;
  /// The last result, with curves that are up to date.
  std::span<const estimate> unsolved() noexcept;

  [[nodiscard]] const sample_ring& ring() const noexcept { return ring_; }

private:
  struct member {
    std::unique_ptr<fit> solver;
    std::vector<parameter_declaration> declared;
    std::vector<parameter> parameters;
  };

  void advance() noexcept;

  sample_ring ring_;
  accumulator_pool pool_;
  std::vector<member> members_;
  std::vector<estimate> estimates_;
};

}  // namespace tickfit
