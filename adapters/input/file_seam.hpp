#pragma once
#include "tickfit/core/tick.hpp"

#include <optional>
#include <span>

namespace tickfit {

/// One file ends with the ticks `before`, and another begins with `after`, all at one time. Equal ticks may then be
/// an overlap, or trades at one price on both sides of a cut. Returns how many at the front of `after` repeat the end
/// of `before`, which is 0 for a cut.
///
/// It is empty if the files are better matched tick by tick: they share no symbol, or they share a tick and no symbol
/// has had two ticks at one time. `has_ties` says whether one has in the earlier part of the first file.
[[nodiscard]] std::optional<std::size_t> overlap_at_seam(std::span<const tick> before, std::span<const tick> after,
                                                         bool has_ties);

}  // namespace tickfit
