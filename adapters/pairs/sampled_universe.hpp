#pragma once
#include "adapters/backtest/backtest_input.hpp"
#include "tickfit/pairs/universe.hpp"

namespace tickfit {

inline constexpr std::size_t most_scanned_series = 5000;
/// The most rows times series that a scan holds.
inline constexpr std::size_t most_scanned_cells = 50'000'000;

/// An input as the engine samples it, with a column for each symbol in order of name.
struct sampled_universe {
  universe prices;
  std::vector<std::string> names;
  std::vector<timestamp> times;    ///< of the rows: each at which some symbol has a sample
  std::vector<std::string> notes;  ///< what was skipped, and what else the user should know
  std::uint64_t ticks = 0;
};

/// Reads the input to its end. A price is carried over up to five missing rows, or on a clock `max_gap` if that is
/// more. With `newest_rows`, older rows than those may be lost or incomplete. Throws a data_error as soon as a limit is
/// passed.
[[nodiscard]] sampled_universe sample_universe(backtest_input& input, engine_settings settings,
                                               std::optional<std::size_t> newest_rows);

}  // namespace tickfit
