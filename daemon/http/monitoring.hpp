#pragma once
#include "daemon/http/http_site.hpp"
#include "daemon/status_board.hpp"

namespace tickfit {

/// Answers /metrics, in Prometheus's text format, and /healthz; any other path is not found.
[[nodiscard]] http_response answer_monitoring(const http_request& request, const status_board& board);

}  // namespace tickfit
