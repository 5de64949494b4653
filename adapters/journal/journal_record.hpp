#pragma once
#include "tickfit/core/tick.hpp"

#include <string>
#include <vector>

namespace tickfit {

/// Where a block begins.
struct block_place {
  std::uint64_t segment = 0;
  std::uint64_t offset = 0;
  auto operator<=>(const block_place&) const = default;
};

inline constexpr block_place journal_end{UINT64_MAX, UINT64_MAX};
inline constexpr std::size_t max_block_ticks = 16384;

/// What one block holds. The numbers of the kinds are part of the format.
struct journal_record {
  enum class kind : std::uint8_t {
    ticks = 1,
    gap = 2,
    retirement = 3,
    settings = 4,
    restart = 5,
    head = 6,  ///< repeats the settings in force, so that a segment can be read without those before it
  };

  kind what = kind::ticks;
  std::vector<tick> ticks = {};         ///< at most `max_block_ticks`; their symbols are places in `names`
  std::vector<std::string> names = {};  ///< at most as many
  std::string settings = {};            ///< of the last three kinds, as `pack_settings` gives them
  block_place warm_from = {};           ///< of a restart: the engine was fed the blocks from there on, if any
};

}  // namespace tickfit
