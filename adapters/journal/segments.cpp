#include "adapters/journal/segments.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <charconv>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

namespace tickfit {

namespace fs = std::filesystem;

fs::path segment_path(const fs::path& folder, std::uint64_t number) {
  return folder / fmt::format("{:010}.tfj", number);
}

std::vector<std::uint64_t> list_segments(const fs::path& folder) {
  std::vector<std::uint64_t> numbers;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    std::uint64_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (segment_path({}, number) == name) numbers.push_back(number);
  }
  if (error) throw data_error(fmt::format("{}: {}", printable(folder.string()), error.message()));
  std::ranges::sort(numbers);
  return numbers;
}

bool is_journal(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

descriptor::descriptor(const fs::path& path, int flags) noexcept
    : number_(open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR | S_IRGRP)) {}

descriptor::~descriptor() {
  if (number_ >= 0) close(number_);
}

void throw_file_error(const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw data_error(fmt::format("{}: {}", printable(path.string()), cause));
}

}  // namespace tickfit
