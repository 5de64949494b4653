#pragma once
#include "daemon/live_service.hpp"

namespace tickfit {

/// Makes the service and drives it on this thread until SIGINT or SIGTERM.
void serve(live_settings settings);

}  // namespace tickfit
