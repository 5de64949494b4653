#pragma once
#include "adapters/input/file_set.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/live/live_log.hpp"

#include <chrono>
#include <optional>
#include <string_view>

namespace tickfit {

/// Says how the first few files are read.
void note_files(const file_set& files);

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
