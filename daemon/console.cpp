#include "daemon/console.hpp"

#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"
#include "adapters/wire/status_message.hpp"

#include <algorithm>
#include <cstdio>
#include <fmt/format.h>
#include <unistd.h>

namespace tickfit {

void note(std::string_view line) noexcept {
  static_cast<void>(std::fprintf(stderr, "%.*s\n", static_cast<int>(line.size()), line.data()));
}

void note_files(const file_set& files) {
  constexpr std::size_t most_noted = 3;
  for (const auto& file : files.files().first(std::min(most_noted, files.files().size()))) {
    const file_description& read = file->description();
    std::string line = fmt::format("{}: {}", printable(read.path), read.columns_in_words());
    if (read.layout.newest_first) line += "; newest first";
    if (read.bar_length != duration::zero())
      line += fmt::format("; each {} bar counts at its end", format_duration(read.bar_length));
    note(line);
  }
  if (files.files().size() > most_noted) note("and " + counted(files.files().size() - most_noted, "more file"));
}

void note_irregular(const input_counts& input, const tick_counts& ticks, std::size_t first_example) {
  for (const auto& [name, meaning, count] : irregular_counts(input, ticks)) {
    if (count > 0) note(fmt::format("  {} {}", with_commas(count), meaning));
  }
  for (const std::string& example : std::span{input.examples}.subspan(std::min(first_example, input.examples.size())))
    note("  " + example);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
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
