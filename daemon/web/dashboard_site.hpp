#pragma once
#include "daemon/web/dashboard_mailbox.hpp"
#include "daemon/web/http_site.hpp"
#include "daemon/live/status_board.hpp"

namespace tickfit {

/// All that the daemon serves: the dashboard, its API, the metrics and health. Both arguments must outlive it.
[[nodiscard]] http_site make_site(const status_board& board, dashboard_mailbox& mailbox);

}  // namespace tickfit
