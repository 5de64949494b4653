#pragma once
#include "daemon/web/dashboard_mailbox.hpp"
#include "daemon/live/live_settings.hpp"
#include "daemon/live/status_board.hpp"

#include <functional>

namespace tickfit {

/// Makes the service and drives it on this thread until SIGINT or SIGTERM. SIGHUP calls `read_settings`.
void serve(live_settings settings, zmq::context_t& context, status_board& board, dashboard_mailbox* mailbox,
           const std::function<setting_list()>& read_settings);

}  // namespace tickfit
