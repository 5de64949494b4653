#pragma once
#include "tickfit/engine/engine.hpp"

namespace tickfit {

/// One estimate of each fit on evenly spaced prices, as an engine with no clock and a window of all samples gives.
/// `prices` holds a row of `dimension` values for each step. Row i has the time of i seconds after 1970.
/// The sink gets nothing if no price is usable. Throws std::invalid_argument if a setting is impossible.
tick_counts fit_whole(series_settings settings, std::span<const double> prices, std::size_t dimension,
                      estimate_sink& sink);

}  // namespace tickfit
