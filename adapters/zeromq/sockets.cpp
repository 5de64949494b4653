#include "adapters/zeromq/sockets.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <charconv>
#include <fcntl.h>
#include <filesystem>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

namespace tickfit {
namespace {

constexpr std::string_view lock_ending = ".lock";

[[noreturn]] void refuse_form(const std::string& endpoint) {
  throw usage_error(
      fmt::format("'{}' is not an endpoint such as tcp://127.0.0.1:5555 or ipc:///run/ticks", printable(endpoint)));
}

/// ZeroMQ would take port 99999 as 34463, and a path past the system's limit only at a later stage.
void check_form(const std::string& endpoint) {
  constexpr std::size_t longest_path = 107;
  std::string_view rest = endpoint;
  if (consume(rest, "ipc://")) {
    if (rest.size() > longest_path)
      throw usage_error(fmt::format("{}: an ipc path has at most {} bytes", endpoint, longest_path));
    return;
  }
  const std::string_view port = rest.substr(rest.rfind(':') + 1);
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.begin(), port.end(), number);
  if (!rest.starts_with("tcp://") || (port != "*" && (error != std::errc{} || end != port.end())))
    refuse_form(endpoint);
}

}  // namespace

bool try_receive(zmq::socket_t& socket, zmq::message_t& frame) {
  return uninterrupted([&] { return socket.recv(frame, zmq::recv_flags::dontwait).has_value(); });
}

bool try_send(zmq::socket_t& socket, std::string_view frame) {
  return uninterrupted([&] { return socket.send(zmq::buffer(frame), zmq::send_flags::dontwait).has_value(); });
}

zmq::socket_t make_receiver(zmq::context_t& context, zmq::socket_type type) {
  zmq::socket_t socket(context, type);
  socket.set(zmq::sockopt::sndhwm, 0);  // subscriptions count against it
  socket.set(zmq::sockopt::linger, 0);
  socket.set(zmq::sockopt::tcp_keepalive, 1);  // ZeroMQ's own heartbeats can abort a backed-up process
  socket.set(zmq::sockopt::tcp_keepalive_idle, 30);
  socket.set(zmq::sockopt::tcp_keepalive_intvl, 5);
  return socket;
}

void connect(zmq::socket_t& socket, const std::string& endpoint) {
  check_form(endpoint);
  try {
    uninterrupted([&] { socket.connect(endpoint); });
  } catch (const zmq::error_t&) {
    refuse_form(endpoint);
  }
}

binding::binding(zmq::socket_t& socket, const std::string& endpoint) {
  check_form(endpoint);
  if (std::string_view path = endpoint; consume(path, "ipc://") && !path.starts_with('@') && path != "*")
    claim_path(std::string(path));
  try {
    uninterrupted([&] { socket.bind(endpoint); });
  } catch (const zmq::error_t& error) {
    release_path();
    if (error.num() == EINVAL) refuse_form(endpoint);
    throw data_error(fmt::format("cannot bind {}: {}", endpoint, error.what()));
  }
  endpoint_ = socket.get(zmq::sockopt::last_endpoint);
}

binding::~binding() {
  release_path();
}

void binding::claim_path(const std::string& path) {
  const auto type = std::filesystem::symlink_status(path).type();
  if (type != std::filesystem::file_type::not_found && type != std::filesystem::file_type::socket) {
    throw data_error(fmt::format("cannot bind ipc://{}: that would delete a file that is not a socket", path));
  }
  const int lock =
      open((path + std::string(lock_ending)).c_str(), O_CREAT | O_RDWR | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
  if (lock < 0) throw data_error(fmt::format("cannot bind ipc://{}: {}", path, std::generic_category().message(errno)));
  if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
    close(lock);
    throw data_error(fmt::format("cannot bind ipc://{}: Address already in use", path));
  }
  lock_ = lock;
  path_ = path;
}

void binding::release_path() noexcept {
  if (lock_ < 0) return;
  unlink(path_.c_str());
  if (lseek(lock_, 0, SEEK_END) == 0) unlink(path_.append(lock_ending).c_str());  // one with contents is not ours
  close(lock_);
  lock_ = -1;
}

}  // namespace tickfit
