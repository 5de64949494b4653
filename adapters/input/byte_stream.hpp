#pragma once
#include "adapters/text/errors.hpp"

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace tickfit {

/// A failure of a stream. Its message lacks the file's name, which `byte_source` adds.
class stream_error : public data_error {
public:
  using data_error::data_error;
};

[[noreturn]] void throw_damaged(std::string_view detail);

/// Bytes in order, which can be looked at before they are taken. Every failure is a stream_error.
class byte_stream {
public:
  byte_stream() = default;
  byte_stream(const byte_stream&) = delete;
  byte_stream& operator=(const byte_stream&) = delete;
  virtual ~byte_stream() = default;

  /// Fills as much of `buffer` as there is; 0 at the end.
  std::size_t read(std::span<char> buffer);

  /// The next bytes: at least `least` of them unless the stream ends first. Valid until the next `peek` or `read`.
  [[nodiscard]] std::string_view peek(std::size_t least);
  /// Takes bytes that `peek` has shown.
  void skip(std::size_t count) noexcept { start_ += count; }

private:
  /// Gives some bytes; 0 only at the end, after which it is not called again.
  virtual std::size_t produce(std::span<char> buffer) = 0;

  std::vector<char> held_;
  std::size_t start_ = 0;
  std::size_t filled_ = 0;
  bool ended_ = false;
};

/// A file, a pipe or standard input.
class open_file {
public:
  /// The path "-" is standard input.
  explicit open_file(const std::string& path);
  /// A temporary file with the rest of `stream` in it.
  explicit open_file(byte_stream& stream);

  [[nodiscard]] bool can_seek() const noexcept { return size_ >= 0; }
  /// As `lseek`, if it can seek; places count from where the file stood when it was opened.
  std::int64_t seek(std::int64_t offset, int whence) noexcept;
  std::size_t read(std::span<char> buffer);
  [[nodiscard]] std::uint64_t position() const noexcept { return static_cast<std::uint64_t>(position_); }

  /// Reads on from the present place. The file must outlive it.
  [[nodiscard]] std::unique_ptr<byte_stream> stream();

private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::int64_t origin_ = 0;
  std::int64_t size_ = -1;
  std::int64_t position_ = 0;
};

}  // namespace tickfit
