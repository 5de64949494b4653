#pragma once
#include "tickfit/core/event.hpp"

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

/// The numbers are part of the format.
enum class block_kind : std::uint8_t {
  ticks = 1,
  gap = 2,
  retirement = 3,
  settings = 4,
  restart = 5,
  head = 6,
  history = 7
};

/// An event as one block holds it, with at most `max_block_ticks` ticks and as many names. Its `settings` are not
/// stored, but resolved from `packed_settings`.
struct journal_record : event {
  std::string packed_settings = {};  ///< as `pack_settings` gives them
  block_place warm_from = {};        ///< of a restart: the engine was fed the blocks from there on, if any
  /// It repeats the settings in force, so that a segment can be read without those before it.
  bool is_head = false;
  bool is_history = false;  ///< its ticks belong to the warm-up of the restart before it
};

}  // namespace tickfit
