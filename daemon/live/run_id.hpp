#pragma once
#include <cstdint>
#include <random>

namespace tickfit {

/// Differs each time that a process starts, so that its readers can tell a restart from a gap.
[[nodiscard]] inline std::uint64_t new_run_id() {
  std::random_device entropy;
  return std::uniform_int_distribution<std::uint64_t>{}(entropy);
}

}  // namespace tickfit
