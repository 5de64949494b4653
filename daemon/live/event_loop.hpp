#pragma once
#include "daemon/live/live_settings.hpp"
#include "daemon/live/web_link.hpp"

#include <functional>

namespace tickfit {

/// Makes the service, with a `history` that may be null, and drives it on this thread until SIGINT or SIGTERM. SIGHUP
/// calls `read_settings`.
void serve(live_settings settings, event_source* history, zmq::context_t& context, web_link& web,
           const std::function<setting_list()>& read_settings);

}  // namespace tickfit
