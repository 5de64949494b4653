#include "daemon/live/stop_signal.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <poll.h>
#include <string_view>
#include <sys/eventfd.h>
#include <sys/time.h>
#include <system_error>
#include <unistd.h>

namespace tickfit {
namespace {

std::atomic<int> stop_descriptor = -1;

/// The journal survives a kill at any moment, and a stop closes it before it waits for anything else.
void end_at_once(int /*signal*/) {
  constexpr std::string_view line = "stopped without waiting for the work in hand\n";
  pollfd log{STDERR_FILENO, POLLOUT, 0};
  const bool has_room = poll(&log, 1, 0) == 1;
  [[maybe_unused]] const ssize_t wrote = has_room ? write(STDERR_FILENO, line.data(), line.size()) : 0;
  _exit(0);
}

void ask_for_stop(int /*signal*/) {
  constexpr itimerval last_moment{.it_interval = {}, .it_value = {.tv_sec = 1, .tv_usec = 750'000}};
  const int asked = stop_descriptor.exchange(-1, std::memory_order_relaxed);
  if (asked < 0) return;
  const int interrupted_errno = errno;
  setitimer(ITIMER_REAL, &last_moment, nullptr);
  eventfd_write(asked, 1);
  errno = interrupted_errno;
}

void catch_signal(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

int catch_stop_signals() {
  const int asked = eventfd(0, EFD_CLOEXEC);
  if (asked < 0) throw std::system_error(errno, std::generic_category(), "cannot catch signals");
  stop_descriptor.store(asked, std::memory_order_relaxed);
  catch_signal(SIGALRM, end_at_once);
  catch_signal(SIGINT, ask_for_stop);
  catch_signal(SIGTERM, ask_for_stop);
  return asked;
}

}  // namespace tickfit
