#include "adapters/bus/tick_batch.hpp"

#include "adapters/text/raw_bytes.hpp"

#include <algorithm>
#include <cmath>

namespace tickfit {
namespace {

using raw_bytes::put;
using raw_bytes::take;

constexpr std::array<char, 4> magic{'T', 'F', 'B', '1'};

struct header {
  std::array<char, 4> magic;
  std::uint32_t ticks;
  std::uint64_t run;
  std::uint64_t first_seq;
  std::uint32_t symbols;
  std::uint32_t flags;
};

struct record {
  std::int64_t time;
  double price;
  double size;
  std::uint32_t symbol;
  std::uint32_t flags;
};

static_assert(sizeof(header) == 32 && sizeof(record) == 32);

constexpr std::uint32_t kind_bits = 3;
constexpr std::uint32_t roll_bit = 4;

std::uint32_t record_flags(const tick& one) noexcept {
  return static_cast<std::uint32_t>(one.kind) | (one.after_roll ? roll_bit : 0);
}

/// Returns null, or why the tick cannot be of that kind.
const char* apply_record_flags(std::uint32_t flags, tick& one) noexcept {
  one.kind = static_cast<tick_kind>(flags & kind_bits);
  one.after_roll = (flags & roll_bit) != 0;
  if (one.kind == tick_kind::clock) return "a tick's kind must be 0, 1 or 2";
  if (one.kind == tick_kind::split && !(std::isfinite(one.price) && one.price > 0))
    return "the ratio must be a number above zero";
  if (one.kind == tick_kind::daily && in_range(one.time)) one.time = std::chrono::floor<std::chrono::days>(one.time);
  return nullptr;
}

}  // namespace

void append_batch(std::string& out, const tick_batch& batch) {
  put(out, header{magic, static_cast<std::uint32_t>(batch.ticks.size()), batch.run, batch.first_seq,
                  static_cast<std::uint32_t>(batch.symbols.size()), 0});
  for (const std::string_view symbol : batch.symbols) out.append(1, static_cast<char>(symbol.size())).append(symbol);
  for (const tick& each : batch.ticks)
    put(out, record{each.time.time_since_epoch().count(), each.price, 0, each.symbol, record_flags(each)});
}

const char* read_batch(std::string_view payload, tick_batch& batch) {
  constexpr const char* wrong_size = "the batch's size does not match its header";
  if (payload.size() < sizeof(header)) return wrong_size;
  const auto head = take<header>(payload);
  if (head.magic != magic) return "not a batch of version 1";
  batch.run = head.run;
  batch.first_seq = head.first_seq;
  const auto fetch_ahead = [&payload] {
    constexpr std::size_t bytes_ahead = 2048;  // Another core wrote the message, perhaps long ago.
    __builtin_prefetch(payload.data() + std::min(bytes_ahead, payload.size()));
  };
  if (head.symbols > payload.size()) return wrong_size;
  batch.symbols.resize(head.symbols);
  for (std::string_view& symbol : batch.symbols) {
    fetch_ahead();
    if (payload.empty()) return wrong_size;
    const auto length = take<std::uint8_t>(payload);
    if (payload.size() < length) return wrong_size;
    symbol = {payload.data(), length};
    payload.remove_prefix(length);
  }
  if (payload.size() != std::size_t{head.ticks} * sizeof(record)) return wrong_size;
  batch.ticks.resize(head.ticks);
  for (tick& each : batch.ticks) {
    fetch_ahead();
    const auto read = take<record>(payload);
    if (read.symbol >= head.symbols) return "a tick's symbol is not in the batch's table";
    each = {timestamp{duration{read.time}}, read.price, read.symbol};
    if (read.flags == 0) [[likely]]
      continue;
    if (const char* const fault = apply_record_flags(read.flags, each)) return fault;
  }
  return nullptr;
}

}  // namespace tickfit
