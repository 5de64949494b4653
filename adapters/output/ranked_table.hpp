#pragma once

#include "adapters/output/table_parts.hpp"

namespace tickfit {

/// A larger one ranks higher: by |z|, then those with no z by |window_z|, and the rest by volatility.
[[nodiscard]] std::pair<int, double> rank_key(const listed_series& series);

/// Puts the most stretched first. Ties keep their order.
void rank_by_stretch(std::vector<listed_series>& series);

/// Those of the fits that `ranked_table` takes columns from.
inline constexpr std::array ranked_roles{role::half_life, role::risk, role::roughness};

/// Whether `ranked_table` takes columns from this fit for the series.
[[nodiscard]] bool is_in_ranked_table(const listed_series& series, const fit_declaration& fit);

/// A line for each of the first `most_series`, whatever its fits. The least needed columns give way to the room's
/// width. Flags are explained only if its lines have no limit.
[[nodiscard]] std::string ranked_table(std::span<const listed_series> series, std::size_t most_series,
                                       const table_room& room);

}  // namespace tickfit
