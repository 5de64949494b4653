#pragma once
#include "daemon/live/web_link.hpp"
#include "daemon/web/http_site.hpp"

namespace tickfit {

/// Each reason why the estimates, or their record, cannot be relied on now.
[[nodiscard]] std::vector<std::string> health_faults(const web_link::posting& latest);

/// Answers /metrics, in Prometheus's text format, and /healthz; any other path is not found.
[[nodiscard]] http_response answer_monitoring(const http_request& request, const web_link& board);

}  // namespace tickfit
