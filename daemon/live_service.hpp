#pragma once
#include "adapters/config/feed_config.hpp"
#include "adapters/mapping/symbol_bridge.hpp"
#include "adapters/wire/feed_decoder.hpp"
#include "adapters/wire/status_message.hpp"
#include "adapters/zeromq/estimate_socket.hpp"
#include "adapters/zeromq/feed_socket.hpp"

#include <memory>
#include <vector>

namespace tickfit {

struct live_settings {
  engine_settings engine;
  std::vector<feed_input> feeds;
  std::string publish;
  bool curves = false;
  duration stale_after = std::chrono::seconds{5};
};

/// The daemon's work, in steps that never block: messages to ticks to the engine to estimates. An event
/// loop decides when to call what, all on one thread.
class live_service final : private estimate_sink {
public:
  enum class feed_state : std::uint8_t { drained, has_more, held_up };

  explicit live_service(live_settings settings);

  /// Handles a bounded number of one feed's messages. While a recording's estimates wait for a slow
  /// reader it handles none, which pushes back on the sender.
  feed_state drain(std::size_t feed);

  /// Sends what has been waiting; true if some still is.
  bool service_output();

  /// Looks after a feed's link and notes its silence. True if its socket, and descriptor, was replaced.
  bool check_feed(std::size_t feed);

  void publish_status();
  void note_summary() const;

  [[nodiscard]] std::size_t feed_count() const noexcept { return feeds_.size(); }
  [[nodiscard]] int feed_descriptor(std::size_t feed) const { return feeds_[feed]->socket.descriptor(); }
  [[nodiscard]] int output_descriptor() const { return output_.descriptor(); }

private:
  using steady = std::chrono::steady_clock;

  struct live_feed {
    live_feed(zmq::context_t& context, const feed_input& input, symbol_table& symbols)
        : socket(context, input.address), decoder(socket.endpoint(), input.messages, symbols) {}

    feed_socket socket;
    feed_decoder decoder;
    std::optional<steady::time_point> last_tick;
    bool stale = false;
    bool recording = false;
    std::uint64_t resets = 0;
    std::size_t examples_noted = 0;
  };

  void take(const solve_result& solve) override;
  void handle(live_feed& feed, const feed_socket::message& message, timestamp received);
  void set_recording(live_feed& feed, bool recording);
  [[nodiscard]] daemon_status status() const;

  live_settings settings_;
  std::uint64_t run_;
  steady::time_point started_ = steady::now();
  symbol_table symbols_;
  engine engine_;
  symbol_bridge bridge_{engine_};
  zmq::context_t context_;
  estimate_socket output_;
  std::vector<std::unique_ptr<live_feed>> feeds_;
  std::vector<tick> ticks_;
  std::string message_;
  std::uint64_t estimates_ = 0;
  std::vector<std::uint64_t> counts_noted_;
};

}  // namespace tickfit
