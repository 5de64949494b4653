#include "daemon/latency/child_process.hpp"

#include "adapters/text/errors.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <system_error>
#include <thread>
#include <unistd.h>

namespace tickfit {
namespace {

[[noreturn]] void run_child(pid_t parent, int log, const std::function<void()>& work) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);  // it went before the line above
  dup2(log, STDERR_FILENO);
  try {
    work();
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
    _exit(1);
  }
  _exit(0);
}

std::string last_line(int log) {
  constexpr off_t most_bytes = 1024;
  std::string text(most_bytes, '\0');
  const ssize_t size = pread(log, text.data(), text.size(), std::max<off_t>(lseek(log, 0, SEEK_END) - most_bytes, 0));
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  if (text.ends_with('\n')) text.pop_back();
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace

child_process::child_process(std::string name, const std::function<void()>& work)
    : name_(std::move(name)), log_(memfd_create("log", MFD_CLOEXEC)) {
  const pid_t parent = getpid();
  id_ = log_ < 0 ? -1 : fork();
  if (id_ == 0) run_child(parent, log_, work);
  if (id_ > 0) return;
  const int reason = errno;
  close(log_);
  throw std::system_error(reason, std::generic_category(), "cannot start " + name_);
}

child_process::~child_process() {
  using namespace std::chrono_literals;
  if (!ended()) kill(id_, SIGTERM);
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  while (!ended()) {
    if (std::chrono::steady_clock::now() > deadline) kill(id_, SIGKILL);
    std::this_thread::sleep_for(5ms);
  }
  close(log_);
}

bool child_process::ended() noexcept {
  if (id_ != 0 && waitpid(id_, nullptr, WNOHANG) != 0) id_ = 0;
  return id_ == 0;
}

void child_process::require_running() {
  if (!ended()) return;
  const std::string words = last_line(log_);
  throw data_error(name_ + " stopped" + (words.empty() ? "" : "; its last line: " + words));
}

}  // namespace tickfit
