#pragma once
#include "diffusion/print_filter.hpp"

#include <array>
#include <vector>

namespace tickfit {

class state_archive;

/// What regressions of a series' moves on its level need, in event time, so that stale prices add nothing.
///
/// For K = 1, 2, ..., 32 events, a term has the move d over K events, their span D in steps, the integral J of the
/// level over that span, and as an instrument the level z of K events before. A night or a leap starts a new stretch
/// with a level of its own. The window is kept as 10 or 14 pieces, each of which goes when its start does.
/// O(1) a sample and a read; allocates only on construction.
class event_sums {
public:
  static constexpr std::size_t rungs = 6;
  using by_rung = std::array<double, rungs>;

  /// Sums of the terms. Levels are measured from some origin.
  struct moments {
    by_rung count, span, span_span, move, integral, move_2, move_4;
    by_rung level_span, level_move, level_integral, level_2_span, level_move_2, level_2_move_2;

    void operator+=(const moments& more) noexcept;
    /// Adds `by` to every level.
    void shift(const by_rung& by) noexcept;
    /// Puts each rung's origin at the mean of its instrument.
    void centre() noexcept;
  };

  /// A part of the window, or all of it.
  struct totals {
    moments sums{};
    double leaps_2 = 0;    ///< the squares of the leaps that start stretches within a session
    double stretches = 0;  ///< these three are of whole stretches, and of their spans
    double stretch_span = 0;
    double stretch_span_2 = 0;

    void operator+=(const totals& more) noexcept;
    /// Makes the sums those of one whole stretch.
    void close_stretch() noexcept;
  };

  /// The window, with each stretch centred; and of its last stretch, the time average, the span and the net move.
  struct window_totals : totals {
    double last_average = 0;
    double last_span = 0;
    double last_move = 0;
  };

  explicit event_sums(const window_options& options);

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;

  [[nodiscard]] window_totals total(const sample_ring& ring) const noexcept;
  [[nodiscard]] const print_filter& filter() const noexcept { return filter_; }
  [[nodiscard]] bool has_level_change(const sample_ring& ring) const noexcept { return stretch_start_ > ring.first(); }
  /// Whether a move of this size is too large for one of the series' own swings.
  [[nodiscard]] bool changes_level(double move, double in_swings) const noexcept;

  void exchange_state(state_archive& archive);

private:
  static constexpr std::size_t longest_reach = std::size_t{1} << rungs;
  static constexpr std::size_t history = 2 * longest_reach;

  struct piece : totals {
    std::uint64_t first = 0;  ///< the oldest sample that it counts as using
    std::uint64_t start = 0;
    double origin = 0;
    bool starts_stretch = false;
  };

  struct past_event {
    double value;
    double time;
    double integral;  // of the value less the newest piece's origin
  };

  void take(const print_filter::event& next) noexcept;
  void open_piece(const print_filter::event& next, bool starts_stretch) noexcept;
  void fold_short_stretch(std::uint64_t end) noexcept;
  void add_terms(const print_filter::event& next) noexcept;
  [[nodiscard]] past_event& past(std::size_t back) noexcept { return past_[(events_ - back) % history]; }

  std::size_t pieces_in_window_;
  std::uint64_t piece_length_;
  print_filter filter_;
  std::vector<piece> pieces_;  // oldest first
  std::uint64_t piece_end_ = 0;
  std::uint64_t stretch_start_ = 0;
  std::array<past_event, history> past_{};
  std::size_t events_ = 0;  // since the last break or leap
};

}  // namespace tickfit
