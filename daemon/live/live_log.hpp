#pragma once
#include <string_view>

namespace tickfit {

/// Writes a line to standard error, from any thread. Past a burst of 100, at most one a second gets out,
/// and says how many did not.
void log_line(std::string_view line);

}  // namespace tickfit
