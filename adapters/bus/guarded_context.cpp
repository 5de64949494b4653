#include "adapters/bus/guarded_context.hpp"

#include "adapters/bus/sockets.hpp"
#include "adapters/text/strings.hpp"

#include <array>
#include <fmt/core.h>
#include <map>

namespace tickfit {
namespace {

using allow_lists = std::map<std::string, std::set<std::string>>;  // by domain

/// The frames of a request.
enum zap_frame : std::uint8_t { version, request_id, domain, address, identity, mechanism, client_key, frame_count };

std::vector<std::string> receive_request(zmq::socket_t& gate) {
  std::vector<std::string> request;
  for (zmq::message_t frame; request.empty() || frame.more();) {
    uninterrupted([&] { return gate.recv(frame); });
    request.push_back(frame.to_string());
  }
  request.resize(frame_count);
  return request;
}

/// Empty if the client has none.
std::string key_in(const std::vector<std::string>& request) {
  constexpr std::size_t key_bytes = 32;
  if (request[mechanism] != "CURVE" || request[client_key].size() != key_bytes) return {};
  std::array<char, 41> text{};
  return zmq_z85_encode(text.data(), reinterpret_cast<const std::uint8_t*>(request[client_key].data()), key_bytes);
}

/// A refused client redials without end, and must not crowd the daemon's own troubles out of the log.
class refusal_log {
public:
  explicit refusal_log(std::function<void(std::string_view)> log) : log_(std::move(log)) {}

  void add(std::string_view from, const std::string& key) {
    constexpr std::size_t most_keys_a_minute = 10;
    if (const auto now = std::chrono::steady_clock::now(); now >= forget_at_) {
      logged_.clear();
      forget_at_ = now + std::chrono::minutes{1};
    }
    if (logged_.size() < most_keys_a_minute && logged_.insert(key).second)
      log_(fmt::format("refused a client at {}: its public key {} is not listed", printable(from), key));
  }

private:
  std::function<void(std::string_view)> log_;
  std::set<std::string> logged_;
  std::chrono::steady_clock::time_point forget_at_;
};

void answer(zmq::socket_t& gate, const allow_lists& lists, refusal_log& refusals) {
  const std::vector<std::string> request = receive_request(gate);
  const std::string key = key_in(request);
  const auto list = lists.find(request[domain]);
  const bool admitted = list != lists.end() && list->second.contains(key);
  if (!admitted) refusals.add(request[address], key);
  // Then a status text and a user id, and last the metadata, all empty.
  for (const std::string_view frame :
       std::to_array<std::string_view>({"1.0", request[request_id], admitted ? "200" : "400", "", ""}))
    uninterrupted([&] { return gate.send(zmq::buffer(frame), zmq::send_flags::sndmore); });
  uninterrupted([&] { return gate.send(zmq::str_buffer("")); });
}

}  // namespace

guarded_context::guarded_context(std::span<link_security* const> links, std::function<void(std::string_view)> log) {
  allow_lists lists;
  for (link_security* const link : links) {
    if (link->allowed.empty()) continue;
    link->domain = std::to_string(lists.size());
    lists.emplace(link->domain, link->allowed);
  }
  if (lists.empty()) return;
  zmq::socket_t socket(context_, zmq::socket_type::rep);
  socket.set(zmq::sockopt::linger, 0);
  socket.bind("inproc://zeromq.zap.01");
  gate_ = std::jthread([gate = std::move(socket), lists = std::move(lists), log = std::move(log)]() mutable {
    refusal_log refusals(std::move(log));
    try {
      for (;;) answer(gate, lists, refusals);
    } catch (const zmq::error_t& error) {
      if (error.num() != ETERM) throw;  // which ends the process: with no gate, every key would be admitted
    }
  });
}

}  // namespace tickfit
