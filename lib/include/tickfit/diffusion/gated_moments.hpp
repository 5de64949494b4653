#pragma once
#include "tickfit/core/state_archive.hpp"
#include "tickfit/diffusion/lags.hpp"
#include "tickfit/window/sliding_sum.hpp"
#include "tickfit/window/window_cursor.hpp"

#include <array>

namespace tickfit {

/// The window's means and covariances of the vector (x[t-K], x[t], x[t+L] - x[t]), for samples of up to
/// `Capacity` coordinates. A term counts only if its increment, and the one that leads into it, are
/// ordinary: within the 99.99% ellipsoid of a robust covariance that is frozen between rebuilds.
/// The lag L is the first of 1, 4, 16 and 64 at which every coordinate mostly moves; K = max(1, L/4).
template <std::size_t Capacity> class gated_moments {
public:
  /// The vector's three parts, each of `dimension` entries in a row.
  enum part : std::uint8_t { instrument, level, increment };
  static constexpr std::size_t max_size = 3 * Capacity;

  struct sums {
    double count = 0;
    std::array<double, max_size> means{};
    std::array<std::array<double, max_size>, max_size> scatter{};  ///< centred sums of products
    sums operator+(const sums& other) const noexcept;
  };

  explicit gated_moments(const window_options& options) : dimension_(options.dimension), sum_(options.window, 2) {}

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;

  /// The count is 0 if some coordinate hardly moves at any lag, or they move as one.
  [[nodiscard]] sums total(const sample_ring& ring) const noexcept;
  [[nodiscard]] std::size_t lag() const noexcept { return gate_.lag; }
  /// Whether some coordinate is unchanged over 40% of the time even at that lag.
  [[nodiscard]] bool sticky() const noexcept { return gate_.sticky; }

  void exchange_state(state_archive& archive) { archive(gate_, sum_, clock_, reviewed_); }

private:
  struct gate {
    std::size_t lag = 1;
    bool sticky = false;
    bool usable = false;
    std::array<double, Capacity> centre{};
    std::array<double, Capacity> scale{};
    std::array<std::array<double, Capacity>, Capacity> whitening{};  // lower triangular
  };

  [[nodiscard]] gate place_gate(const sample_ring& ring) const noexcept;
  [[nodiscard]] bool still_serves(const gate& fresh) const noexcept;
  void install(const sample_ring& ring, const gate& fresh) noexcept;
  [[nodiscard]] sums terms(const sample_ring& ring, std::uint64_t first, std::size_t count) const noexcept;

  std::size_t dimension_;
  gate gate_;
  sliding_sum<sums> sum_;
  block_clock clock_;
  std::uint64_t reviewed_ = 0;
};

inline constexpr std::size_t max_group_dimension = 8;
extern template class gated_moments<2>;
extern template class gated_moments<max_group_dimension>;

}  // namespace tickfit
