#pragma once
#include "adapters/bus/status_message.hpp"

namespace tickfit {

/// Each reason why, by this status, the estimates or their record cannot be relied on.
[[nodiscard]] std::vector<std::string> health_faults(const daemon_status& status);

}  // namespace tickfit
