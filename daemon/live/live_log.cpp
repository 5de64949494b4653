#include "daemon/live/live_log.hpp"

#include "adapters/text/strings.hpp"

#include <fmt/core.h>
#include <mutex>
#include <utility>

namespace tickfit {

void note(std::string_view line) noexcept {
  static_cast<void>(std::fprintf(stderr, "%.*s\n", static_cast<int>(line.size()), line.data()));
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
