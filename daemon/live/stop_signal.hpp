#pragma once

namespace tickfit {

/// From now on SIGINT or SIGTERM asks for a stop, and ends the process within two seconds, whatever it is waiting for.
/// Returns a descriptor that is readable once a stop has been asked for.
[[nodiscard]] int catch_stop_signals();

}  // namespace tickfit
