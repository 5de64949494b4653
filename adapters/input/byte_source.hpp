#pragma once
#include "adapters/input/byte_stream.hpp"

#include <string>

namespace tickfit {

/// The path that stands for standard input.
inline constexpr std::string_view standard_input = "-";

/// The bytes of a file or of standard input, out of any compression, and out of a zip or tar with one data file.
/// Every failure is a data_error that names the file. Damage may show only at the end.
class byte_source {
public:
  explicit byte_source(std::string path);

  /// Fills as much of `buffer` as there is; 0 at the end.
  std::size_t read(std::span<char> buffer);

  /// Bytes taken from the file so far, before decompression.
  [[nodiscard]] std::uint64_t position() const noexcept { return file_->position(); }
  [[nodiscard]] bool ended() const noexcept { return ended_; }
  [[nodiscard]] const std::string& path() const noexcept { return path_; }
  /// The notes beside an archive's data file, with names that are safe to print.
  [[nodiscard]] const std::vector<std::string>& unused_members() const noexcept { return unused_members_; }

private:
  void unpack();

  std::string path_;
  std::unique_ptr<open_file> file_;
  std::unique_ptr<byte_stream> stream_;
  std::vector<std::string> unused_members_;
  bool ended_ = false;
};

}  // namespace tickfit
