#pragma once
#include "adapters/output/text_output.hpp"

#include <cstdio>
#include <filesystem>
#include <optional>

namespace tickfit {

/// Buffered output to a file, or to standard output if the path is empty or "-". A file takes its name
/// only at `commit`, so a failed run leaves what was there. Failures are data_errors.
class output_file final : public text_output {
public:
  explicit output_file(const std::string& path);
  ~output_file() override;

  void flush() override;
  /// Writes the buffer, and then this.
  void write(std::string_view text);
  void commit();

private:
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path partial_;  // empty if writing straight to the target
  bool unnamed_ = false;           // it takes the partial name only at the end
  std::FILE* file_ = stdout;
};

/// Appends a comma, and the number if there is one.
void append_csv_cell(std::string& row, std::optional<double> value);

/// Appends users' text as a CSV field that a spreadsheet will not take for a formula.
void append_csv_text(std::string& out, std::string_view text);

}  // namespace tickfit
