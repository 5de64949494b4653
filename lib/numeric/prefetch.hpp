#pragma once

#include <cstddef>
#include <span>

namespace tickfit {

/// Asks for the values to be brought into the cache. Among many series, a solve finds its own in main memory, and lines
/// that are asked for together arrive several times sooner than those that are missed in turn.
template <class Value, std::size_t Extent> void prefetch(std::span<Value, Extent> values) noexcept {
  constexpr std::size_t cache_line = 64;
  const auto bytes = std::as_bytes(values);
  for (std::size_t at = 0; at < bytes.size(); at += cache_line) __builtin_prefetch(&bytes[at]);
}

template <class Value> void prefetch_whole(const Value& value) noexcept {
  prefetch(std::span{&value, 1});
}

/// Only the line at which each begins.
template <class... Values> void prefetch_each(const Values&... values) noexcept {
  (__builtin_prefetch(static_cast<const void*>(&values)), ...);
}

}  // namespace tickfit
