#pragma once
#include "daemon/dashboard/dashboard_mailbox.hpp"
#include "daemon/http/http_site.hpp"
#include "daemon/status_board.hpp"

namespace tickfit {

/// All that the daemon serves: the dashboard, its API, the metrics and health. Both arguments must outlive it.
[[nodiscard]] http_site make_site(const status_board& board, dashboard_mailbox& mailbox);

}  // namespace tickfit
