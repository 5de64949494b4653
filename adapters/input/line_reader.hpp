#pragma once
#include "adapters/input/byte_source.hpp"

#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

namespace tickfit {

inline constexpr std::size_t max_line_bytes = std::size_t{8} << 20U;

/// The lines of a text file in UTF-8, or in UTF-16 with a byte-order mark. Lines end in LF, CRLF or CR.
/// A line past `max_line_bytes` is a data_error.
class line_reader {
public:
  explicit line_reader(std::string path);

  /// False at the end. The line is valid until the next call, with `record_padding` readable bytes after it.
  bool next(std::string_view& line) {
    const char* end = find_line_end();
    if (end == nullptr) [[unlikely]] {
      end = refill();
      if (end == nullptr) return false;
    }
    line = {&buffer_[start_], end};
    start_ += line.size() + 1;
    while (line.ends_with('\r')) line.remove_suffix(1);
    ++line_number_;
    return true;
  }

  /// Some kilobytes of the next whole lines, with their ends, without moving on; it may be none.
  [[nodiscard]] std::string_view peek() const noexcept {
    constexpr std::size_t most_bytes = 8192;
    const std::string_view bytes{&buffer_[start_], std::min(filled_ - start_, most_bytes)};
    return bytes.substr(0, bytes.rfind(line_end_) + 1);
  }

  /// Moves past what `peek` gave, which was `count` lines.
  void skip(std::string_view lines, std::size_t count) noexcept {
    start_ += lines.size();
    line_number_ += count;
  }

  /// Keeps the lines from here on, so that `rewind` can give them again.
  void remember() noexcept { remembering_ = true; }
  void rewind() noexcept;
  [[nodiscard]] std::size_t remembered_bytes() const noexcept { return start_; }

  /// Of the line last given, from 1.
  [[nodiscard]] std::uint64_t line_number() const noexcept { return line_number_; }
  [[nodiscard]] const byte_source& source() const noexcept { return source_; }

private:
  [[nodiscard]] const char* find_line_end() const noexcept {
    return static_cast<const char*>(std::memchr(&buffer_[start_], line_end_, filled_ - start_));
  }

  /// Reads on until a line is whole, and returns its end; null if nothing is left.
  const char* refill();
  bool append_block();

  byte_source source_;
  std::unique_ptr<void, int (*)(void*)> from_utf16_;
  std::vector<char> undecoded_;
  std::vector<char> buffer_;
  std::size_t start_ = 0;
  std::size_t filled_ = 0;
  std::uint64_t line_number_ = 0;
  char line_end_ = '\n';
  bool remembering_ = false;
};

}  // namespace tickfit
