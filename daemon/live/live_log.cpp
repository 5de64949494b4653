#include "daemon/live/live_log.hpp"

#include "daemon/commands/console.hpp"

#include <fmt/core.h>
#include <mutex>
#include <utility>

namespace tickfit {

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
  if (withheld > 0) note(fmt::format("({} left out of this log)", counted(std::exchange(withheld, 0), "line")));
  note(line);
}

}  // namespace tickfit
