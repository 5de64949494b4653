#include "daemon/latency/forwarder.hpp"

#include "adapters/bus/sockets.hpp"
#include "adapters/output/topics.hpp"
#include "adapters/text/raw_bytes.hpp"

#include <cstring>
#include <fmt/core.h>

namespace tickfit::forwarder {
namespace {

constexpr std::string_view reply_topic = "reply ";

struct trailer_end {
  std::uint32_t replies = 0;
  std::uint32_t ticks = 0;
};

}  // namespace

void append_trailer(std::string& message, std::span<const tick> ticks, std::span<const std::uint16_t> replies) {
  trailer_end end{0, static_cast<std::uint32_t>(ticks.size())};
  for (std::size_t i = 0; i < ticks.size(); ++i) {
    for (unsigned copy = 0; copy < replies[i]; ++copy)
      raw_bytes::put(message, ticks[i].time.time_since_epoch().count());
    end.replies += replies[i];
  }
  raw_bytes::put(message, end);
}

std::optional<timestamp> read_reply(std::string_view message) noexcept {
  duration::rep time = 0;
  if (!message.starts_with(reply_topic) || message.size() != reply_topic.size() + sizeof time) return std::nullopt;
  std::memcpy(&time, &message[reply_topic.size()], sizeof time);
  return timestamp{duration{time}};
}

void run(const std::string& feed, const std::string& publish) {
  constexpr int idle_ms = 100;
  constexpr int queued_replies = 65536;
  zmq::context_t context;
  zmq::socket_t in = make_receiver(context, zmq::socket_type::sub);
  in.set(zmq::sockopt::rcvtimeo, idle_ms);
  in.set(zmq::sockopt::subscribe, topics::tick);
  in.set(zmq::sockopt::subscribe, topics::batch);
  connect(in, feed);
  zmq::socket_t out(context, zmq::socket_type::pub);
  out.set(zmq::sockopt::sndhwm, queued_replies);
  const binding bound(out, publish);

  std::uint64_t ticks = 0;
  std::uint64_t replies = 0;
  std::string reply;
  for (zmq::message_t frame;;) {
    if (!uninterrupted([&] { return in.recv(frame); })) {
      const std::string status =
          fmt::format(R"({}{{"ticks":{},"queued":0,"estimates":{},"shed":0}})", topics::status, ticks, replies);
      static_cast<void>(try_send(out, status));
      continue;
    }
    std::string_view rest = frame.to_string_view();
    trailer_end end;
    if (rest.size() < sizeof end) continue;
    std::memcpy(&end, &rest[rest.size() - sizeof end], sizeof end);
    rest.remove_suffix(sizeof end);
    if (rest.size() < end.replies * sizeof(duration::rep)) continue;
    ticks += end.ticks;
    replies += end.replies;
    for (std::size_t left = end.replies; left > 0; --left) {
      reply.assign(reply_topic).append(rest.substr(rest.size() - left * sizeof(duration::rep), sizeof(duration::rep)));
      static_cast<void>(try_send(out, reply));
    }
  }
}

}  // namespace tickfit::forwarder
