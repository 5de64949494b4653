#pragma once
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

/// What the HTTP server serves. Everything here is called on the server's thread, and must not block.
namespace tickfit {

/// A GET or HEAD from an accepted host. Neither part is percent-decoded.
struct http_request {
  std::string_view path;
  std::string_view query;  ///< after the '?'
  std::string_view host = {};
  std::string_view authorization = {};
  std::string_view cookies = {};
};

/// One reader of Server-Sent Events. It is dropped if it falls 4 MiB or 10 s behind.
class event_stream {
public:
  virtual ~event_stream() = default;
  /// Queues an event, whose name has no line break. False once the reader has gone or been dropped.
  virtual bool send(std::string_view event, std::string_view data) = 0;
};

inline constexpr const char* json_type = "application/json";

struct http_response;
/// Sends an answer that was put off. It does nothing if the client has gone, or has waited for 5 s.
using http_reply = std::function<void(const http_response&)>;

struct http_response {
  unsigned status = 200;
  std::string body = {};
  std::string content_type = "text/plain; charset=utf-8";
  /// If set, the answer is a stream of events instead, and this is given it. The pointer expires when the
  /// reader has gone. It is not called for a HEAD, or when too many streams are open.
  std::function<void(std::weak_ptr<event_stream>)> on_stream = {};
  /// If set, the answer is put off, and this is at once given the means to send it.
  std::function<void(http_reply)> on_later = {};
  std::vector<std::pair<std::string, std::string>> headers = {};  ///< beside the usual ones
};

struct http_timer {
  std::chrono::milliseconds interval;
  std::function<void()> action;
};

struct http_site {
  std::function<http_response(const http_request&)> handler;  ///< an exception is logged, and answered with 500
  std::vector<http_timer> timers = {};                        ///< each runs once more when the server stops
};

}  // namespace tickfit
