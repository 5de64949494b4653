#pragma once
#include "adapters/text/json_writer.hpp"
#include "tickfit/engine/estimate.hpp"

/// What a series' page says in words, as members of JSON objects. docs/dashboard.md describes them.
namespace tickfit {

/// Of the series: its kind, legs, weights and settings.
void write_series_facts(json_writer& json, const solve_result& solve);
/// Of one fit: its equation and options, what its words mean here, and why each absent parameter and curve is so.
void write_fit_facts(json_writer& json, const solve_result& solve, const estimate& fitted,
                     std::span<const curve> curves);
/// A parameter's meaning, with the symbols in place of "leg i", "leg j" and "the benchmark".
[[nodiscard]] std::string caption_of(const parameter_declaration& declared, const solve_result& solve);

/// How many hedge ratios the series estimates, whether or not this solve has them.
[[nodiscard]] std::size_t ratio_count(const solve_result& solve) noexcept;
/// One of them, with its interval, as a history keeps it.
[[nodiscard]] parameter ratio_of(const solve_result& solve, std::size_t place) noexcept;

}  // namespace tickfit
