#include "adapters/bus/sockets.hpp"

#include "adapters/bus/curve_keys.hpp"
#include "adapters/bus/host_address.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <fcntl.h>
#include <filesystem>
#include <fmt/core.h>
#include <net/if.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tickfit {
namespace {

constexpr std::string_view lock_ending = ".lock";

[[noreturn]] void refuse_form(const std::string& endpoint) {
  throw usage_error(
      fmt::format("'{}' is not an endpoint such as tcp://127.0.0.1:5555 or ipc:///run/ticks", printable(endpoint)));
}

/// Empty for ipc. A source address may stand before it, with a semicolon.
std::string_view host_of_endpoint(std::string_view endpoint) {
  if (!consume(endpoint, "tcp://")) return {};
  endpoint.remove_prefix(endpoint.find(';') + 1);
  return endpoint.substr(0, endpoint.rfind(':'));
}

bool is_ipv6(std::string_view address) noexcept {
  return address.find(':') != std::string_view::npos;
}

/// ZeroMQ binds to an address, an interface or *, but not to a host's name.
std::string with_address(const std::string& endpoint) {
  const std::string host(host_of_endpoint(endpoint));
  if (host.empty() || host == "*" || if_nametoindex(host.c_str()) != 0) return endpoint;
  const std::optional<std::string> address = address_of_host(host);
  if (!address) throw data_error(fmt::format("cannot bind {}: the name has no address", printable(endpoint)));
  return "tcp://" + (is_ipv6(*address) ? '[' + *address + ']' : *address) + endpoint.substr(endpoint.rfind(':'));
}

bool stays_on_this_machine(std::string_view endpoint) {
  const std::string_view host = host_of_endpoint(endpoint);
  return !endpoint.starts_with("tcp://") || host == "lo" || kind_of_host(host) == host_kind::loopback_address;
}

void refuse_open_listener(const std::string& endpoint, const link_security& security) {
  if (!security.secret_key.empty() || security.insecure_bind || stays_on_this_machine(endpoint)) return;
  throw usage_error(printable(endpoint) +
                    " is not loopback, so anyone who reaches it could use it; give --key-file with an allow-list "
                    "(--allow, --feed-allow or --bind-allow), or --insecure-bind if the network is trusted");
}

void protect_listener(zmq::socket_t& socket, const std::string& endpoint, const link_security& security) {
  refuse_open_listener(endpoint, security);
  if (security.secret_key.empty()) return;
  if (security.domain.empty()) throw std::logic_error("an allow-list needs a guarded_context");
  socket.set(zmq::sockopt::zap_domain, security.domain);
  socket.set(zmq::sockopt::curve_server, true);
  socket.set(zmq::sockopt::curve_secretkey, security.secret_key);
}

}  // namespace

/// ZeroMQ would take port 99999 as 34463, and a path past the system's limit only at a later stage.
void check_form(const std::string& endpoint) {
  constexpr std::size_t longest_path = 107;
  std::string_view rest = endpoint;
  if (consume(rest, "ipc://")) {
    if (rest.size() > longest_path)
      throw usage_error(fmt::format("{}: an ipc path has at most {} bytes", endpoint, longest_path));
    return;
  }
  if (!rest.starts_with("tcp://") || !read_port(rest.substr(rest.rfind(':') + 1))) refuse_form(endpoint);
}

void check_binding(const std::string& endpoint, const link_security& security) {
  check_form(endpoint);
  refuse_open_listener(with_address(endpoint), security);
}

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

bool connect(zmq::socket_t& socket, const std::string& endpoint, const link_security& security) {
  if (!security.in_process) check_form(endpoint);
  // With IPv6 on, ZeroMQ would try no other address of a host that has both kinds.
  const std::string_view host = host_of_endpoint(endpoint);
  const std::optional<std::string> address = host.empty() || host == "*" ? "" : address_of_host(host);
  socket.set(zmq::sockopt::ipv6, is_ipv6(address.value_or("")));
  if (!security.secret_key.empty()) {
    socket.set(zmq::sockopt::curve_serverkey, security.server_key);
    socket.set(zmq::sockopt::curve_publickey, public_key_of(security.secret_key));
    socket.set(zmq::sockopt::curve_secretkey, security.secret_key);
  }
  try {
    uninterrupted([&] { socket.connect(endpoint); });
  } catch (const zmq::error_t&) {
    refuse_form(endpoint);
  }
  return address.has_value();
}

binding::binding(zmq::socket_t& socket, const std::string& endpoint, const link_security& security) {
  if (!security.in_process) check_form(endpoint);
  const std::string address = with_address(endpoint);
  protect_listener(socket, address, security);
  socket.set(zmq::sockopt::ipv6, is_ipv6(host_of_endpoint(address)));
  if (std::string_view path = endpoint; consume(path, "ipc://") && !path.starts_with('@') && path != "*")
    claim_path(std::string(path));
  try {
    uninterrupted([&] { socket.bind(address); });
  } catch (const zmq::error_t& error) {
    release_path();
    if (error.num() == EINVAL) refuse_form(endpoint);
    throw data_error(fmt::format("cannot bind {}: {}", endpoint, error.what()));
  }
  if (security.ipc_mode && !path_.empty() && chmod(path_.c_str(), *security.ipc_mode) != 0) {
    const std::string cause = std::generic_category().message(errno);
    release_path();
    throw data_error(fmt::format("cannot set the mode of {}: {}", endpoint, cause));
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
