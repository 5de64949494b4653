#pragma once
#include "daemon/live/web_link.hpp"
#include "daemon/web/http_site.hpp"

#include <filesystem>

namespace tickfit {

/// All that the daemon serves: the dashboard, its API, the metrics and health. The link must outlive it.
/// Given the journal's folder, the dashboard keeps its history there.
[[nodiscard]] http_site make_site(web_link& link, const std::filesystem::path& journal = {});

}  // namespace tickfit
