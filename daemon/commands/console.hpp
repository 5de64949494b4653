#pragma once
#include "adapters/input/file_set.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/engine/engine.hpp"

#include <chrono>
#include <optional>
#include <string_view>

namespace tickfit {

/// Writes a line to standard error.
void note(std::string_view line) noexcept;

/// Says how the first few files are read.
void note_files(const file_set& files);

/// Says what was not used as it came, with the examples from `first_example` on.
void note_irregular(const input_counts& input, const tick_counts& ticks, std::size_t first_example = 0);

/// A bar on standard error, if that is a terminal and the work takes a while. It erases itself.
class progress_bar {
public:
  explicit progress_bar(bool wanted);
  ~progress_bar();
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;

  /// `done` is from 0 to 1, if known.
  void show(std::optional<double> done, std::uint64_t ticks);

private:
  bool enabled_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point last_drawn_ = std::chrono::steady_clock::now();
};

}  // namespace tickfit
