#include "daemon/live/live_log.hpp"

#include "adapters/text/strings.hpp"

#include <atomic>
#include <climits>
#include <fcntl.h>
#include <fmt/core.h>
#include <mutex>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace tickfit {
namespace {

/// Writes to standard error what it has room for. Thread-safe.
class impatient_log {
public:
  /// O_NONBLOCK on standard error itself would reach all who share it, so a pipe or a terminal is opened afresh.
  impatient_log() noexcept {
    struct stat file{};
    if (fstat(STDERR_FILENO, &file) != 0) return;
    is_socket_ = S_ISSOCK(file.st_mode);
    if (!S_ISFIFO(file.st_mode) && !S_ISCHR(file.st_mode)) return;
    const int own = open("/proc/self/fd/2", O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (own >= 0) descriptor_ = own;
  }

  void add(std::string_view line) {
    const std::scoped_lock lock(mutex_);
    const std::uint64_t unreported = lost() - reported_;
    std::string text = mid_line_ ? "\n" : "";
    if (unreported > 0) text += fmt::format("({} lost while this log was full)\n", counted(unreported, "line"));
    text.append(line) += '\n';
    if (put(text)) {
      reported_ += unreported;
    } else {
      lost_.fetch_add(1, std::memory_order_relaxed);
    }
  }

  [[nodiscard]] std::uint64_t lost() const noexcept { return lost_.load(std::memory_order_relaxed); }

private:
  /// A pipe that polls as writable has room for PIPE_BUF bytes, which serves where it could not be opened afresh.
  bool put(std::string_view text) noexcept {
    while (!text.empty()) {
      pollfd room{descriptor_, POLLOUT, 0};
      if (poll(&room, 1, 0) != 1) return false;
      const std::size_t size = std::min<std::size_t>(text.size(), PIPE_BUF);
      const ssize_t written =
          is_socket_ ? send(descriptor_, text.data(), size, MSG_DONTWAIT) : write(descriptor_, text.data(), size);
      if (written <= 0) return false;
      mid_line_ = text[static_cast<std::size_t>(written) - 1] != '\n';
      text.remove_prefix(static_cast<std::size_t>(written));
    }
    return true;
  }

  int descriptor_ = STDERR_FILENO;
  bool is_socket_ = false;
  std::atomic<std::uint64_t> lost_ = 0;
  std::mutex mutex_;  // guards the members below
  std::uint64_t reported_ = 0;
  bool mid_line_ = false;
};

std::optional<impatient_log> daemon_log;

}  // namespace

void note(std::string_view line) noexcept {
  if (daemon_log) {
    daemon_log->add(line);
  } else {
    static_cast<void>(std::fprintf(stderr, "%.*s\n", static_cast<int>(line.size()), line.data()));
  }
}

void never_wait_for_log() noexcept {
  daemon_log.emplace();
}

std::uint64_t lost_log_lines() noexcept {
  return daemon_log ? daemon_log->lost() : 0;
}

void note_irregular(const input_counts& input, const tick_counts& ticks, std::size_t first_example) {
  for (const std::string& line : irregular_in_words(input, ticks, first_example)) note("  " + line);
}

void log_line(std::string_view line) {
  using clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds interval{1};
  constexpr int burst = 100;
  static std::mutex mutex;
  static clock::time_point paid_until = clock::time_point::min();
  static std::uint64_t withheld = 0;
  const std::scoped_lock lock(mutex);
  const clock::time_point now = clock::now();
  if (paid_until > now) {
    ++withheld;
    return;
  }
  paid_until = std::max(paid_until, now - burst * interval) + interval;
  if (withheld > 0) note(fmt::format("({} left out of this log)", counted(withheld, "line")));
  withheld = 0;
  note(line);
}

void growth_log::see(const named_count& counter) {
  std::uint64_t& logged = logged_[counter.name];
  if (counter.count == 0 || counter.count / 10 < logged) return;
  log_line(fmt::format("so far {} {}", with_commas(counter.count), counter.meaning));
  logged = counter.count;
}

}  // namespace tickfit
