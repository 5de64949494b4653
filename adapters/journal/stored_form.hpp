#pragma once
#include "tickfit/engine/snapshot.hpp"

namespace tickfit {

/// A series' window as bytes that every later release reads. docs/journal.md gives the format.
[[nodiscard]] std::string pack_series(const stored_series& stored);
/// Throws a data_error if the bytes are no such window.
[[nodiscard]] stored_series unpack_series(std::string_view bytes);

}  // namespace tickfit
