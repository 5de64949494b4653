#pragma once
#include "density/node_distribution.hpp"
#include "tickfit/density/transition_table.hpp"

#include <Eigen/Core>
#include <array>

namespace tickfit {

using node_array = Eigen::Array<float, transition_table::nodes, 1>;

/// Gaussian weights on the level nodes around `centre`, with `bandwidth` in nodes.
[[nodiscard]] node_array level_weights(double centre, double bandwidth) noexcept;

/// The law of the scaled step from one level: no move, or a smooth density of moves.
struct step_law {
  static constexpr std::size_t nodes = 2 * transition_table::nodes;  // with room for the kernel's tails

  double no_move = 0;
  axis steps;                         ///< in scaled steps
  std::array<float, nodes> masses{};  ///< given a move; they sum to one
  double effective_pairs = 0;

  /// `distribution` is that of `masses`.
  [[nodiscard]] double quantile(const node_distribution& distribution, double probability) const noexcept;
  /// The chance of a lower step, plus half that of an equal one.
  [[nodiscard]] double mid_probability(double scaled_step) const noexcept;
};

/// A scratch copy of a transition table, in samples and without its level-overflow rows.
class transition_counts {
public:
  explicit transition_counts(const transition_table& table) noexcept;

  [[nodiscard]] double moves() const noexcept { return moves_; }
  [[nodiscard]] double overflow_share() const noexcept { return overflow_share_; }

  /// Needs at least one move. The variance of the moves is multiplied by `widening`.
  [[nodiscard]] step_law law_at(double level, double widening = 1) const noexcept;

  /// Takes out one pair that the table holds, to see the law as it stood before that pair came.
  void remove(double level, double scaled_step) noexcept;

private:
  static constexpr int nodes = transition_table::nodes;

  void read_row(const transition_table& table, int row) noexcept;
  void sum_row(int row) noexcept;

  const transition_table::grid_type* grid_;
  // About half of the rows are the grid's empty margins. Only those in [first_row_, end_row_) are read.
  int first_row_ = 1;
  int end_row_ = nodes - 1;
  Eigen::Array<float, nodes, nodes> cells_;  // a column holds the steps from one level
  node_array row_moves_ = node_array::Zero();
  node_array row_step_sums_ = node_array::Zero();  // in step nodes
  node_array row_zeros_ = node_array::Zero();
  double moves_ = 0;
  double overflow_share_ = 0;
  double slope_ = 0;  // these three are in nodes
  double level_bandwidth_ = 0;
  double step_bandwidth_ = 0;
};

}  // namespace tickfit
