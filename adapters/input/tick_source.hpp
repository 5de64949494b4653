#pragma once
#include "tickfit/core/tick.hpp"

#include <vector>

namespace tickfit {

/// Ticks come in blocks of about this many: enough for the first to show a column of ids taken for
/// symbols, before any series is made.
inline constexpr std::size_t ticks_per_block = 12288;

class tick_source {
public:
  virtual ~tick_source() = default;
  /// Replaces the contents of `ticks` with the next block. False, and empty, at the end.
  virtual bool read(std::vector<tick>& ticks) = 0;
};

}  // namespace tickfit
