#pragma once
#include "adapters/bus/link_security.hpp"

#include <functional>
#include <span>
#include <thread>
#include <zmq.hpp>

namespace tickfit {

/// A ZeroMQ context that enforces its sockets' allow-lists. Without this, ZeroMQ admits any client key.
/// It answers ZAP (ZeroMQ RFC 27) on a thread of its own, which exists only if some link has a list.
class guarded_context {
public:
  /// Gives each link that has a list its `domain`. `log` is told of refused keys, on that thread.
  guarded_context(std::span<link_security* const> links, std::function<void(std::string_view)> log);
  /// Close the context's sockets first.
  ~guarded_context() { context_.shutdown(); }
  guarded_context(const guarded_context&) = delete;
  guarded_context& operator=(const guarded_context&) = delete;

  [[nodiscard]] zmq::context_t& get() noexcept { return context_; }

private:
  zmq::context_t context_;
  std::jthread gate_;
};

}  // namespace tickfit
