#pragma once
#include "adapters/input/input_counts.hpp"

#include <map>
#include <string_view>

namespace tickfit {

/// Writes a line to standard error.
void note(std::string_view line) noexcept;

/// From now on, a line for which standard error has no room is lost and counted. Call it before any thread starts.
void never_wait_for_log() noexcept;
[[nodiscard]] std::uint64_t lost_log_lines() noexcept;

/// Says what was not used as it came, with the examples from `first_example` on.
void note_irregular(const input_counts& input, const tick_counts& ticks, std::size_t first_example = 0);

/// Writes a line to standard error, from any thread. Past a burst of 100, at most one a second gets out,
/// and says how many did not.
void log_line(std::string_view line);

/// Logs each counter when it first shows, and again each time that it has grown tenfold.
class growth_log {
public:
  void see(const named_count& counter);

private:
  std::map<std::string_view, std::uint64_t> logged_;
};

}  // namespace tickfit
