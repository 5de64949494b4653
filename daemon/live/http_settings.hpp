#pragma once
#include "adapters/settings/keys.hpp"

namespace tickfit {

struct http_settings {
  std::string host = "127.0.0.1";  ///< an IP address
  std::uint16_t port = 0;          ///< 0 leaves it to the system
  bool is_default = true;
  std::vector<std::string> names;  ///< in lower case
  std::string token_file;          ///< empty if the pages need no token
  bool token_file_is_default = false;

  /// Empty for `--http off`. Throws a usage_error on a bad address, or on one off loopback without --insecure-http.
  [[nodiscard]] static std::optional<http_settings> resolve(const setting_list& config);

  /// Whether a Host header names this server. Any other name may be a web page's, pointed here by its DNS.
  [[nodiscard]] bool answers_to(std::string_view host_header) const;
};

}  // namespace tickfit
