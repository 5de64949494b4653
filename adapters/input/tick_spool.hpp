#pragma once
#include "tickfit/core/tick.hpp"

#include <cstdio>
#include <memory>
#include <span>
#include <vector>

namespace tickfit {

/// Blocks of ticks parked in a temporary file, to be read back in another order in bounded memory.
/// The file has no name, so it goes when the process does. Failures are data_errors.
class tick_spool {
public:
  struct block {
    std::uint64_t offset = 0;  ///< in ticks
    std::size_t count = 0;
  };

  tick_spool();

  [[nodiscard]] block write(std::span<const tick> ticks);
  /// Replaces the contents of `ticks`.
  void read(block which, std::vector<tick>& ticks);

private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::uint64_t size_ = 0;
};

}  // namespace tickfit
