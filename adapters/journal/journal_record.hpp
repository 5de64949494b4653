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

/// A place between two blocks.
struct journal_mark {
  block_place place;
  std::uint64_t serial = 0;  ///< of the block after it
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
  history = 7,  ///< before format 3, the ticks of a warm-up
  resume = 8,
  samples = 9,
  rereading = 10,
};

/// When the engine got a block. The numbers are part of the format.
enum class block_phase : std::uint8_t {
  live = 0,
  warm_up = 1,  ///< as part of the start before it
  early = 2,    ///< it came during that warm-up, and waited for its end
};

/// An event as one block holds it, with at most `max_block_ticks` ticks and as many names. Its `settings` are not
/// stored, but resolved from `packed_settings`.
struct journal_record : event {
  std::string packed_settings = {};  ///< as `pack_settings` gives them
  /// In a warm-up, the engine got the ticks from there up to this start again. Before format 3 a restart says so.
  block_place warm_from = journal_end;
  /// It repeats the settings in force, so that a segment can be read without those before it.
  bool is_head = false;
  block_phase phase = block_phase::live;
  std::string feed_places = {};  ///< of ticks: how far the feeds had come, as `pack_feed_places` gives it

  [[nodiscard]] bool has_settings() const noexcept {
    return what == kind::settings || what == kind::restart || what == kind::resume;
  }
};

}  // namespace tickfit
