#pragma once
#include "daemon/live/live_settings.hpp"
#include "daemon/live/web_link.hpp"

#include <functional>

namespace tickfit {

/// Makes the service, with a `history` that may be null, and drives it on this thread until `stop_descriptor` is
/// readable. SIGHUP calls `read_settings`.
void serve(live_settings settings, event_source* history, zmq::context_t& context, web_link& web,
           const std::function<setting_list()>& read_settings, int stop_descriptor);

}  // namespace tickfit
