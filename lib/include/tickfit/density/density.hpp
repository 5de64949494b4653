#pragma once
#include "tickfit/core/outcome.hpp"
#include "tickfit/density/binned_grid.hpp"
#include "tickfit/density/persistence.hpp"
#include "tickfit/window/window_cursor.hpp"

#include <array>
#include <optional>
#include <span>

namespace tickfit {

class state_archive;

enum class bandwidth_rule : std::uint8_t {
  silverman,       ///< on the effective sample size, which allows for persistence
  sheather_jones,  ///< better on several modes, but undersmooths persistent series
  fixed,
};

struct density_options {
  bandwidth_rule rule = bandwidth_rule::silverman;
  double bandwidth = 0;  ///< for `fixed`, in the unit of the samples
};

struct density_estimate : outcome {
  parameter q01, q05, q50, q95, q99;  ///< of the samples; empty if it lies among the overflow
  parameter percentile;               ///< of the newest sample, from 0 to 100
  parameter bandwidth;
  parameter overflow;  ///< the share of samples that are off the grid
};

/// A density on evenly spaced nodes. With the two overflow shares it has mass one.
struct density_curve {
  static constexpr std::size_t max_nodes = 640;

  tickfit::axis axis;
  std::size_t size = 0;
  std::array<float, max_nodes> masses{};  ///< the probability of each node's cell
  double below = 0;                       ///< shares of the samples that are off the grid
  double above = 0;
  double bandwidth = 0;
  double effective_samples = 0;

  [[nodiscard]] double density(std::size_t node) const noexcept { return double{masses[node]} / axis.spacing; }
};

/// The Gaussian kernel density of the window's levels, by linear binning on a grid that follows the
/// data. It is within 1e-3 of the peak of the exact sum over the samples on the grid. See `windowed` for the calls.
class density_estimator {
public:
  static constexpr std::size_t nodes = 512;

  /// Throws std::invalid_argument if a fixed bandwidth is not positive.
  explicit density_estimator(const window_options& window, const density_options& options = {});

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;
  [[nodiscard]] density_estimate solve(const sample_ring& ring) const noexcept;

  /// Empty unless the status is `ok`.
  [[nodiscard]] std::optional<density_curve> curve(const sample_ring& ring) const noexcept;

  [[nodiscard]] const binned_grid<1, nodes>& grid() const noexcept { return grid_; }

  void exchange_state(state_archive& archive);

private:
  void bin(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept;
  /// Returns whether it moved the grid, which empties the table.
  bool place_grid(const sample_ring& ring, bool always_move) noexcept;
  void measure_persistence(const sample_ring& ring) noexcept;

  struct window_counts;
  /// Empty unless the status is `ok`.
  [[nodiscard]] std::optional<window_counts> count(const sample_ring& ring) const noexcept;
  [[nodiscard]] double bandwidth(const window_counts& window) const noexcept;

  density_options options_;
  binned_grid<1, nodes> grid_;
  window_cursor cursor_{1};  // `count` adds the oldest sample
  std::uint64_t reviewed_ = 0;
  double price_step_ = 0;
  persistence persistence_;
  std::uint64_t measured_ = 0;
};

}  // namespace tickfit
