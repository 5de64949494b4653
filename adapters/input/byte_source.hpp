#pragma once
#include <cstdint>
#include <memory>
#include <span>
#include <string>

struct archive;

namespace tickfit {

/// The path that stands for standard input.
inline constexpr std::string_view standard_input = "-";

/// The bytes of a file or of standard input, decompressed if they are gzip, zstd, xz, bzip2 or a zip of
/// one file. Every failure is a data_error that names the file.
class byte_source {
public:
  explicit byte_source(std::string path);

  /// Fills as much of `buffer` as there is; 0 at the end.
  std::size_t read(std::span<char> buffer);

  /// Bytes taken from the file so far, before decompression.
  [[nodiscard]] std::uint64_t position() const noexcept;
  [[nodiscard]] bool ended() const noexcept { return ended_; }
  [[nodiscard]] const std::string& path() const noexcept { return path_; }

private:
  bool next_entry();
  [[noreturn]] void fail() const;

  std::string path_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool ended_ = false;
};

}  // namespace tickfit
