#pragma once
#include "adapters/input/byte_source.hpp"
#include "adapters/input/json_document.hpp"
#include "adapters/input/quoted_rows.hpp"

#include <cstring>
#include <exception>
#include <list>
#include <memory>
#include <string_view>
#include <vector>

namespace tickfit {

inline constexpr std::size_t max_line_bytes = std::size_t{8} << 20U;

/// Some kilobytes of whole lines from the start of `text`, with their ends, or one that is longer; it may be none.
[[nodiscard]] inline std::string_view first_run(std::string_view text, char line_end) noexcept {
  constexpr std::size_t most_bytes = 8192;
  if (text.empty()) return text;
  const auto* const end = static_cast<const char*>(memrchr(text.data(), line_end, std::min(text.size(), most_bytes)));
  return end != nullptr ? std::string_view{text.data(), end + 1} : text.substr(0, text.find(line_end) + 1);
}

/// The text that one read of a file gave. It may begin and end within a line.
struct text_chunk {
  std::uint64_t offset = 0;  ///< in the whole text
  std::size_t size = 0;
  std::vector<char> bytes;  ///< with `record_padding` more after the text
};

/// The lines of a text file in UTF-8, or in UTF-16 with a byte-order mark. Lines end in LF, CRLF or CR.
/// A JSON document comes as one record on each line. A line past `max_line_bytes`, or a secret key, is a data_error.
class line_reader {
public:
  enum class json_lines : std::uint8_t { by_record, as_written };

  explicit line_reader(std::string path, json_lines json = json_lines::by_record);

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

  /// As `next`, but the lines that a quoted cell spans come as one row, with their breaks.
  bool next_row(std::string_view& row) {
    if (!next(row)) return false;
    row_line_number_ = line_number_;
    if (leaves_quote_open(row)) [[unlikely]]
      extend_row(row);
    return true;
  }

  /// The next run of lines, without moving on.
  [[nodiscard]] std::string_view peek() const noexcept {
    return first_run({&buffer_[start_], filled_ - start_}, line_end_);
  }

  /// Of the next line, in the whole text.
  [[nodiscard]] std::uint64_t offset() const noexcept { return end_offset_ - (filled_ - start_); }

  /// Moves to the end of a line that `peek` has shown, given its offset and its number.
  void skip_to(std::uint64_t end, std::uint64_t number) noexcept {
    start_ += end - offset();
    line_number_ = number;
  }

  /// Reads one more chunk before its lines are needed. Null at the end, and after a failure, which is thrown when
  /// the lines reach it.
  [[nodiscard]] std::shared_ptr<const text_chunk> read_ahead();

  /// Keeps the lines from here on, so that `rewind` can give them again.
  void remember() noexcept { remembering_ = true; }
  void rewind() noexcept;
  [[nodiscard]] std::size_t remembered_bytes() const noexcept { return start_; }

  /// Of the line last given, from 1.
  [[nodiscard]] std::uint64_t line_number() const noexcept { return line_number_; }
  /// Of the first line of the row last given.
  [[nodiscard]] std::uint64_t row_line_number() const noexcept { return row_line_number_; }
  [[nodiscard]] const byte_source& source() const noexcept { return source_; }

private:
  [[nodiscard]] const char* find_line_end() const noexcept {
    return static_cast<const char*>(std::memchr(&buffer_[start_], line_end_, filled_ - start_));
  }

  /// Reads on until a line is whole, and returns its end; null if nothing is left.
  const char* refill();
  void drop_given_lines() noexcept;
  void extend_row(std::string_view& row);
  void unfold_if_document();
  bool append_chunk();
  /// Reads the next chunk of lines, and returns its size; 0 at the end.
  std::size_t read_chunk(char* out);
  /// The same for the file's own text, as UTF-8.
  std::size_t read_utf8(char* out);
  [[nodiscard]] std::size_t room_for_chunk() const noexcept;

  byte_source source_;
  std::unique_ptr<void, int (*)(void*)> from_utf16_;
  std::vector<char> undecoded_;
  std::optional<json_unfolder> unfolder_;
  std::vector<char> buffer_;
  std::size_t start_ = 0;
  std::size_t filled_ = 0;
  std::uint64_t end_offset_ = 0;  // of `filled_`
  std::list<std::shared_ptr<const text_chunk>> ahead_;
  std::exception_ptr failure_;  // of the read that follows those chunks
  std::uint64_t line_number_ = 0;
  std::uint64_t row_line_number_ = 0;
  char line_end_ = '\n';
  bool remembering_ = false;
};

}  // namespace tickfit
