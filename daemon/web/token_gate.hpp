#pragma once
#include "daemon/web/http_site.hpp"

namespace tickfit {

/// The token in a private file, which is made if it is not there. Throws usage_error if the file is bad, and
/// data_error if it cannot be made.
[[nodiscard]] std::string read_or_make_token(const std::string& path);

/// The site, for those alone who give the token as a bearer, in the query, or in the cookie that the query sets.
/// /healthz and /metrics stay open. An empty token admits nobody.
[[nodiscard]] http_site behind_token(http_site site, std::string token);

}  // namespace tickfit
