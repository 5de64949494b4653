#pragma once
#include "tickfit/engine/fit.hpp"
#include "tickfit/engine/tick.hpp"

#include <optional>
#include <string>
#include <vector>

namespace tickfit {

/// How prices become samples. Returns are differences of logarithms.
enum class transform : std::uint8_t { level, log, log_return, absolute_return, velocity };

inline constexpr duration longest_step = std::chrono::hours{24 * 31};
inline constexpr std::size_t longest_max_gap = 4096;
inline constexpr std::size_t max_legs = 64;

struct series_settings {
  std::vector<std::string> fits{"density", "transition", "ou"};
  fit_options options;

  /// The sampling clock. Empty makes each tick a sample.
  std::optional<duration> step = std::chrono::seconds{1};
  /// Without a clock: the length of one step, and the name of the unit that it is given in.
  double dt = 1;
  std::string unit = "step";
  /// In samples. Empty keeps every sample, and solves once, at `finish`.
  std::optional<std::size_t> window = 3600;
  std::size_t every = 30;  ///< steps between solves
  bool stagger = false;    ///< offset each series' solves by an amount that its name fixes
  tickfit::transform transform = transform::level;
  bool bars = false;
  std::size_t max_gap = 64;  ///< the longest silence, in steps, that is not a break

  /// The length of a step in the unit that rates are given in.
  [[nodiscard]] double step_length() const noexcept { return step ? std::chrono::duration<double>(*step).count() : dt; }
  [[nodiscard]] std::string_view time_unit() const noexcept { return step ? std::string_view{"s"} : unit; }

  /// Throws std::invalid_argument, naming the setting, if no series of that dimension can have these.
  void check(std::size_t dimension = 1) const;
};

/// Several symbols sampled on one clock, as a vector.
struct group_settings {
  std::string name;
  std::vector<std::string> legs;
  series_settings settings;
};

struct engine_settings {
  series_settings defaults;  ///< each symbol gets a series with these when it first appears
  std::vector<group_settings> groups;
  std::size_t max_symbols = 16384;
};

}  // namespace tickfit
