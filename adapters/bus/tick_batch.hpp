#pragma once
#include "tickfit/core/tick.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickfit {

inline constexpr std::size_t max_partitions = 4096;

/// The payload of a `batch.` message. Little-endian, with no padding:
///
///     header   4 "TFB1" | u32 ticks | u64 run | u64 first_seq | u32 symbols | u32 flags (0)
///     symbols  each: u8 length | that many bytes of UTF-8
///     ticks    each: i64 time in ns | f64 price | f64 size | u32 index into the symbols | u32 flags
///
/// A tick's flags hold its kind, from 0 to 2, in the low two bits, and `after_roll` in bit 2.
struct tick_batch {
  std::uint64_t run = 0;        ///< differs each time that the publisher starts
  std::uint64_t first_seq = 0;  ///< how many ticks this run has sent before, on this topic
  std::vector<std::string_view> symbols;
  std::vector<tick> ticks;  ///< their `symbol` is an index into `symbols`
};

/// Where a batch stands among those of its publisher.
struct batch_place {
  std::string partition;  ///< its topic, and whatever else keeps two streams apart
  std::uint64_t run = 0;
  std::uint64_t first_seq = 0;
};

/// Appends the batch. Every symbol must be valid.
void append_batch(std::string& out, const tick_batch& batch);

/// Returns null, or why the payload is malformed. The symbols point into `payload`.
[[nodiscard]] const char* read_batch(std::string_view payload, tick_batch& batch);

}  // namespace tickfit
