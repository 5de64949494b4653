#pragma once
#include "tickfit/engine/estimate.hpp"

#include <string>

namespace tickfit {

/// Appends "est.<fit>.<series> ".
void append_estimate_topic(std::string& out, std::string_view fit, std::string_view series);

/// Appends an estimate's JSON, the same on the bus and in a replay's output.
void append_estimate(std::string& out, const solve_result& solve, const estimate& result, bool with_curves);

}  // namespace tickfit
