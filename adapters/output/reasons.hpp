#pragma once
#include "tickfit/engine/estimate.hpp"

#include <string>

/// Why an estimate stands as it does, in the same words for the terminal's tables and the pages.
namespace tickfit {

/// The verdict, or else the status.
[[nodiscard]] std::string_view state_word(const estimate& fitted) noexcept;

/// What a status, verdict or flag means for this fit on this kind of data. Empty if it needs no explaining.
[[nodiscard]] std::string meaning_of(std::string_view word, const solve_result& solve, const estimate& fitted);

/// Why the estimate lacks the parameter or the curve of this name.
[[nodiscard]] std::string why_absent(std::string_view subject, const solve_result& solve, const estimate& fitted);

}  // namespace tickfit
