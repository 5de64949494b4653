#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>

namespace tickfit {

[[nodiscard]] bool is_standard_output(std::string_view path) noexcept;

/// The absolute path that an output would replace, through any links, whether it exists or not.
[[nodiscard]] std::filesystem::path output_target(const std::filesystem::path& path);

/// Buffered output to a file, or to standard output if the path is empty or "-". A file is synced and takes its name
/// only at `commit`, so a failed run leaves what was there. Failures are data_errors.
class output_file {
public:
  explicit output_file(const std::string& path);
  ~output_file();
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  /// Append here, then call `spill`.
  [[nodiscard]] std::string& buffer() noexcept { return buffer_; }
  /// Writes the buffer if it has grown large.
  void spill() {
    constexpr std::size_t large = 65536;
    if (buffer_.size() >= large) flush();
  }
  void flush();
  void commit();

private:
  [[noreturn]] void fail() const;
  void start_sync() noexcept;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path partial_;  // empty if writing straight to the target
  std::string buffer_;
  std::FILE* file_ = stdout;
  std::size_t unsynced_bytes_ = 0;
};

/// Appends a comma, and the number if there is one.
void append_csv_cell(std::string& row, std::optional<double> value);

/// Whether `append_csv_text` leaves the text as it is.
[[nodiscard]] bool is_plain_csv_text(std::string_view text) noexcept;

/// Appends users' text as a CSV field that a spreadsheet will not take for a formula.
void append_csv_text(std::string& out, std::string_view text);

}  // namespace tickfit
