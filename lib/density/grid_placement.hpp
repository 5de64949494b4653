#pragma once
#include "tickfit/density/binned_grid.hpp"
#include "tickfit/window/robust_scale.hpp"

#include <array>
#include <optional>
#include <span>

namespace tickfit {

/// The range that holds the bulk of some values, without their wildest few.
struct value_range {
  double low = 0;
  double high = 0;
  double resolution = 0;  ///< the values lie on a lattice of about this step; 0 if unknown
};

/// Reorders `picks`, which must not be empty. The range is stretched to take in `also`.
[[nodiscard]] value_range bulk_range(std::span<double> picks, double resolution,
                                     std::optional<double> also = std::nullopt) noexcept;

/// An axis twice as wide as the range, centred on it.
[[nodiscard]] axis axis_for(const value_range& range, std::size_t nodes) noexcept;

/// Whether `current` still holds the range well inside it, and finely enough.
[[nodiscard]] bool still_serves(const axis& current, const value_range& range, std::size_t nodes) noexcept;

/// Whether it is time for another of so many looks at the window, since the last one at that sample. A look costs as
/// much as a few hundred samples, so a short window gets fewer, but at least four.
[[nodiscard]] bool has_aged(const sample_ring& ring, std::uint64_t since, std::size_t looks_per_window) noexcept;

/// Whether a grid should be looked at again: when the window has aged since the sample `reviewed`, or the newest level
/// is near an end of `levels`.
[[nodiscard]] bool review_due(const sample_ring& ring, std::uint64_t reviewed, const axis& levels,
                              std::size_t nodes) noexcept;

/// A look at a few hundred samples spread over the window, from which grids are placed.
/// Its cost does not depend on the window's length.
class window_picks {
public:
  static constexpr std::size_t max_picks = 256;

  explicit window_picks(const sample_ring& ring) noexcept;

  /// Its resolution is the price step, or 0 if the window has hardly any moves.
  [[nodiscard]] const value_range& levels() const noexcept { return levels_; }

  /// The samples that end the moves (non-zero steps) found: at most one in each stride.
  [[nodiscard]] std::span<const std::uint64_t> moves() const noexcept { return {moves_.data(), move_count_}; }

  /// The mean of the middle half of the moves' sizes; 0 if there are none.
  [[nodiscard]] double typical_move(const sample_ring& ring) const noexcept;
  /// The same, without the cost of picking the levels. The ring must not be empty.
  [[nodiscard]] static double typical_move_of(const sample_ring& ring) noexcept;

private:
  window_picks() = default;
  void find_moves(const sample_ring& ring) noexcept;
  [[nodiscard]] std::span<double> move_sizes(const sample_ring& ring, std::span<double> buffer) const noexcept;

  std::array<std::uint64_t, max_picks> moves_{};
  std::size_t move_count_ = 0;
  value_range levels_;
};

}  // namespace tickfit
