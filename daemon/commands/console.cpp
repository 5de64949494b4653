#include "daemon/commands/console.hpp"

#include "adapters/bus/status_message.hpp"

#include <algorithm>
#include <cstdio>
#include <fmt/format.h>
#include <unistd.h>

namespace tickfit {

void note_files(const file_set& files) {
  std::ranges::for_each(files.in_words(), note);
}

progress_bar::progress_bar(bool wanted) : enabled_(wanted && isatty(STDERR_FILENO) != 0) {}

progress_bar::~progress_bar() {
  if (drawn_) static_cast<void>(std::fputs("\r\033[K", stderr));
}

void progress_bar::show(std::optional<double> done, std::uint64_t ticks) {
  constexpr int width = 30;
  constexpr std::chrono::milliseconds interval{100};
  if (!enabled_ || std::chrono::steady_clock::now() - last_drawn_ < interval) return;
  last_drawn_ = std::chrono::steady_clock::now();
  drawn_ = true;
  const double share = std::clamp(done.value_or(0), 0.0, 1.0);
  const std::string bar =
      fmt::format("[{:<{}}] {:3.0f}%  ", std::string(static_cast<std::size_t>(share * width), '#'), width, 100 * share);
  fmt::print(stderr, "\r{}{}\033[K", done ? bar : "", counted(ticks, "tick"));
}

}  // namespace tickfit
