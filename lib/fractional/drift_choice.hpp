#pragma once
#include "fractional/drift_lattice.hpp"

namespace tickfit {

/// Reports the parameters of least cost, with flags but no intervals. A cost is a sum of squared errors, each in
/// rough standard deviations, and is infinite at a node that cannot be tried.
void report_least_cost(const parameter_lattice& lattice, const parameter_lattice::surface& costs,
                       drift_estimate& result) noexcept;

}  // namespace tickfit
