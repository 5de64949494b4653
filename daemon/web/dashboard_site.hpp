#pragma once
#include "daemon/live/web_link.hpp"
#include "daemon/web/http_site.hpp"

namespace tickfit {

/// All that the daemon serves: the dashboard, its API, the metrics and health. The link must outlive it.
[[nodiscard]] http_site make_site(web_link& link);

}  // namespace tickfit
