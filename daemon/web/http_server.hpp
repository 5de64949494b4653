#pragma once
#include "daemon/live/http_settings.hpp"
#include "daemon/web/http_site.hpp"

namespace tickfit {

/// Serves a site, read-only, on a thread of its own at low priority. A connection carries one request.
class http_server {
public:
  /// Throws data_error if the address cannot be bound. The site is destroyed after the thread has ended.
  http_server(const http_settings& settings, http_site site);
  ~http_server();
  http_server(const http_server&) = delete;
  http_server& operator=(const http_server&) = delete;

  /// "http://HOST:PORT/", with the port filled in.
  [[nodiscard]] const std::string& url() const noexcept;

private:
  class listener;
  std::unique_ptr<listener> listener_;
};

}  // namespace tickfit
