#pragma once

#include "daemon/live/symbol_health.hpp"
#include "tickfit/engine/engine.hpp"

namespace tickfit {

/// The `clock` ticks that are due: an engine has no timer, so the daemon tells it when a silent symbol's trading day
/// has ended, or a tick that it holds needs no more waiting for. They are journalled like any other.
[[nodiscard]] std::vector<tick> due_clock_ticks(engine& estimator, const symbol_health& health, timestamp now,
                                                timestamp started);

}  // namespace tickfit
