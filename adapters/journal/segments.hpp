#pragma once
#include <cstdint>
#include <filesystem>
#include <utility>
#include <vector>

namespace tickfit {

/// A journal is a folder of numbered files, each a run of blocks.
[[nodiscard]] std::filesystem::path segment_path(const std::filesystem::path& folder, std::uint64_t number);

/// In rising order. Throws a data_error if the folder cannot be listed.
[[nodiscard]] std::vector<std::uint64_t> list_segments(const std::filesystem::path& folder);

/// Whether this path is to be read as a journal.
[[nodiscard]] bool is_journal(const std::filesystem::path& path);

/// An open file, or with a negative number none.
class descriptor {
public:
  descriptor(const std::filesystem::path& path, int flags) noexcept;
  ~descriptor();
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor& operator=(descriptor&&) = delete;

  [[nodiscard]] int number() const noexcept { return number_; }

private:
  int number_;
};

/// Throws a data_error with the path and what `errno` says.
[[noreturn]] void throw_file_error(const std::filesystem::path& path);

}  // namespace tickfit
