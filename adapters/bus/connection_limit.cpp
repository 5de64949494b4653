#include "adapters/bus/connection_limit.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <fcntl.h>
#include <mutex>
#include <set>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

namespace tickfit {
namespace {

std::atomic<std::uint64_t> connections_refused = 0;
std::mutex favoured_mutex;
std::set<int> favoured_listeners;

peer_rank rank_at(int listener) {
  const std::scoped_lock lock(favoured_mutex);
  return favoured_listeners.contains(listener) ? peer_rank::favoured : peer_rank::reader;
}

}  // namespace

/// The system gives out the lowest free descriptor, so all below this one are in use.
bool admit_connection(int descriptor, peer_rank rank) noexcept {
  constexpr rlim_t largest_reserve = 256;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return true;
  const rlim_t reserve = std::min(limit.rlim_cur / 4, largest_reserve) / (rank == peer_rank::favoured ? 2 : 1);
  if (static_cast<rlim_t>(descriptor) < limit.rlim_cur - reserve) return true;
  connections_refused.fetch_add(1, std::memory_order_relaxed);
  return false;
}

void favour_listener(int listener) {
  const std::scoped_lock lock(favoured_mutex);
  favoured_listeners.insert(listener);
}

std::uint64_t refused_connections() noexcept {
  return connections_refused.load(std::memory_order_relaxed);
}

}  // namespace tickfit

/// Stands in for the C library's, which only ZeroMQ calls. ZeroMQ has no limit on connections and no hook before it
/// takes one: it accepts until no descriptor is left, and then spins on TCP and aborts on ipc.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
extern "C" int accept4(int listener, sockaddr* address, socklen_t* length, int flags) {
  const int peer = accept(listener, address, length);
  if (peer < 0) {
    if (errno == EMFILE) errno = ENFILE;  // which ZeroMQ survives
    return -1;
  }
  if (!tickfit::admit_connection(peer, tickfit::rank_at(listener))) {
    close(peer);
    errno = ECONNABORTED;
    return -1;
  }
  if ((flags & SOCK_CLOEXEC) != 0) fcntl(peer, F_SETFD, FD_CLOEXEC);
  if ((flags & SOCK_NONBLOCK) != 0) fcntl(peer, F_SETFL, O_NONBLOCK);
  return peer;
}
