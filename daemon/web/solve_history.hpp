#pragma once
#include "daemon/web/solve_digest.hpp"

#include <array>

namespace tickfit {

struct history_limits {
  std::size_t solves;
  std::size_t bytes;    ///< passed only to keep the fewest solves that make a chart
  std::size_t windows;  ///< how far back it must reach; 0 for the whole way
};

/// One series' solves, thinned evenly to stay within limits: every first, second, fourth, ... and the newest.
/// A value keeps 10 digits, and its distance to either end of its interval is right to 0.4%.
class solve_history {
public:
  void add(const solve_digest& solve, const history_limits& limits);
  /// Gives back memory, after the limits have fallen.
  void shrink(const history_limits& limits);

  /// The newest solve's newest sample, as `solve_digest` has it. There must be a solve.
  [[nodiscard]] double newest() const noexcept { return moments_.back().newest; }

  /// Appends {"stride":k,"time":[...],"last":[...]}.
  void append_times(std::string& out) const;
  /// Appends each change of one fit's state: [{"at":place,"state":"...","flags":[...]},...].
  void append_states(std::string& out, std::size_t fit) const;
  /// Appends {"value":[...],"low":[...],"high":[...]}, less the arrays that would hold only nulls.
  /// Parameters are numbered through all the fits.
  void append_parameter(std::string& out, std::size_t place) const;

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

  /// The leading bits of a double, and of two floats.
  struct cell {
    std::array<std::uint16_t, 3> value;
    std::uint16_t below;
    std::uint16_t above;

    [[nodiscard]] static cell of(const solve_digest::interval& number) noexcept;
    [[nodiscard]] solve_digest::interval read() const noexcept;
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
