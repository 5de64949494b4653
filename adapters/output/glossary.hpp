#pragma once
#include <array>
#include <string_view>
#include <utility>

namespace tickfit {

/// The usual meanings of statuses, verdicts and flags. `meaning_of` fits them to an estimate.
inline constexpr auto glossary = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"STALE", "no tick has come lately, so the estimate is old"},
    {"warming", "fits begin at 250 samples, but volatility, and ou on bars, at 60"},
    {"flat", "every sample in the window is the same"},
    {"unresolved", "the price changes too rarely at this step; try a longer --step"},
    {"too_fast", "it reverts within one step; try a shorter --step"},
    {"outside_domain", "the series does what the model cannot"},
    {"not_stationary", "the window shows no reversion, so its density is no invariant law"},
    {"modes_overlap", "another combination reverts about as fast, so the weights are one choice of many"},
    {"no_evidence", "reversion is not shown at the 5% level, so there is no half-life or mean"},
    {"restored", "the daemon rebuilt this at its start, from its journal or a history"},
    {"gap", "ticks were lost within the window"},
    {"possible_split", "an overnight move has the size of a split; `inspect` lists it, and --actions settles it"},
    {"clock_jump", "the window has ticks whose times were wrong"},
    {"skipped_ticks", "over 2% of the window's ticks were skipped, as late or unusable"},
    {"uneven_volatility", "the moves grow with the level, which can fake reversion; try --transform log"},
    {"spans_break", "the window reaches across a night or a halt"},
    {"level_change", "the window holds a night or a leap; each stretch has its own level, and the mean is the last's"},
    {"bad_run", "prices that leapt away and came straight back were left out"},
    {"few_moves", "a few moves that did not come back make most of the volatility"},
    {"several_scales", "short swings revert faster than long ones, so no one half-life describes the series"},
    {"coarse_step", "the price step is large beside the moves, so an interval is left out"},
    {"day_assumed", "it has seen no night yet, so a year is taken as 365 days of 24 hours; --hours settles it"},
    {"no_benchmark", "too few steps have a price of the benchmark too, so there is no beta"},
    {"step_too_fine", "few steps have a tick; try a longer --step"},
    {"overflow", "part of the window lies off the grid (wild prints or a jump)"},
    {"long", "dependence decays like a power of the lag"},
    {"short", "a short-memory model explains the dependence better"},
    {"antipersistent", "d is below zero: moves are undone over long spans"},
    {"nonstationary", "the series wanders like a price; try --transform return or abs-return"},
    {"undecided", "the window cannot tell long memory from short"},
    {"misfit", "the model is rejected at the 1% level"},
    {"at_bound", "a parameter is at an end of its range"},
    {"ambiguous", "values far apart fit about as well"},
    {"inputs_estimated", "H or sigma was estimated, not given"},
    {"looks_like_increments", "the series varies as much over one step as over many; give levels, not returns"},
    {"stale_samples", "most steps are zero, which blurs the shortest lags; try a longer --step"},
    {"noisy", "noise lies over the signal"},
    {"non_gaussian", "the shocks are skewed or heavy-tailed"},
    {"off_grid", "the newest sample lies off the grid"},
    {"noise_in_sigma", "reversion is too fast to tell sigma from quote noise"},
    {"noise_not_ruled_out", "quote noise may still show at the longest lag"},
    {"smooth", "the path is too smooth for a diffusion, like a trend or a wave"},
    {"short_window", "under 3,600 ticks can take a passing swing for reversion; under 250 bars get no verdict"},
});

}  // namespace tickfit
