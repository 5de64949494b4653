#pragma once
#include "daemon/web/http_site.hpp"
#include "daemon/live/status_board.hpp"

namespace tickfit {

/// Each reason why the estimates, or their record, cannot be relied on now.
[[nodiscard]] std::vector<std::string> health_faults(const status_board::posting& latest);

/// Answers /metrics, in Prometheus's text format, and /healthz; any other path is not found.
[[nodiscard]] http_response answer_monitoring(const http_request& request, const status_board& board);

}  // namespace tickfit
