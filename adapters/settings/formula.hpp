#pragma once
#include "tickfit/fractional/drift_function.hpp"

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace tickfit {

inline constexpr std::size_t max_formula_bytes = 500;

/// A `formula_compiler`: one expression in x, or two in x1 and x2 with a comma between, and at most two
/// parameters. Each result has a parser of its own, so different threads may use different ones.
[[nodiscard]] std::unique_ptr<drift_function> compile_formula(std::string_view formula,
                                                              std::span<const std::string> parameters);

}  // namespace tickfit
