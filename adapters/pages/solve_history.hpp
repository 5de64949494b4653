#pragma once
#include "adapters/text/json_writer.hpp"
#include "tickfit/engine/estimate.hpp"

#include <array>

namespace tickfit {

/// An array with the digits that a chart can show: each number is within 1e-4 of the range of them all. One that is
/// not finite is null.
void write_drawn(json_writer& json, std::span<const double> values);

/// Since 1970, as JavaScript counts time.
[[nodiscard]] double milliseconds_of(timestamp time) noexcept;

struct history_limits {
  std::size_t solves;
  std::size_t bytes;    ///< passed only to keep the fewest solves that make a chart
  std::size_t windows;  ///< how far back it must reach; 0 for the whole way
};

/// One series' solves, thinned evenly to stay within limits: every first, second, fourth, ... and the newest.
/// A value keeps 10 digits, and its distance to either end of its interval is right to 0.4%.
class solve_history {
public:
  void add(const solve_result& solve, const history_limits& limits);
  /// Gives back memory, after the limits have fallen.
  void shrink(const history_limits& limits);

  /// Writes {"stride":k,"time":[...],"last":[...]}.
  void write_times(json_writer& json) const;
  /// Writes each change of one fit's state: [{"at":place,"state":"...","flags":[...]},...].
  void write_states(json_writer& json, std::size_t fit) const;
  /// Writes {"value":[...],"low":[...],"high":[...]}, less the arrays that would hold only nulls.
  /// Parameters are numbered through all the fits, and then the hedge ratios.
  void write_parameter(json_writer& json, std::size_t place) const;

private:
  struct moment {
    timestamp as_of;
    double newest;
    std::uint64_t samples;
    std::uint64_t number;  // among the solves added
  };

  struct state {
    tickfit::status status;
    tickfit::verdict verdict;
    flag_set flags;
  };

  /// What is absent is NaN.
  struct interval {
    double value;
    double low;
    double high;
  };
  /// The leading bits of a double, and of two floats.
  struct cell {
    std::array<std::uint16_t, 3> value;
    std::uint16_t below;
    std::uint16_t above;

    [[nodiscard]] static cell of(const parameter& number) noexcept;
    [[nodiscard]] interval read() const noexcept;
  };

  [[nodiscard]] std::size_t most_solves(const history_limits& limits) const noexcept;
  void thin(const history_limits& limits);
  template <class Keep> void keep_only(Keep keep);
  void truncate(std::size_t solves);

  std::size_t fits_ = 0;
  std::size_t parameters_ = 0;
  std::size_t window_ = 0;
  std::uint64_t added_ = 0;
  std::uint64_t stride_ = 1;
  std::vector<moment> moments_;
  std::vector<state> states_;  // `fits_` for each moment
  std::vector<cell> cells_;    // `parameters_` for each moment
};

}  // namespace tickfit
