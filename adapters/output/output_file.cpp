#include "adapters/output/output_file.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/json_writer.hpp"

#include <cerrno>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace tickfit {

namespace fs = std::filesystem;

output_file::output_file(const std::string& path) : name_("standard output") {
  if (path.empty() || path == "-") return;
  name_ = path;
  const fs::file_status existing = fs::status(path);
  // A device or pipe cannot be replaced, nor can a file that is only reached through one.
  if ((fs::exists(existing) && !fs::is_regular_file(existing)) || path.starts_with("/dev/std") ||
      path.starts_with("/dev/fd/")) {
    file_ = std::fopen(path.c_str(), "ae");
  } else {
    target_ = fs::weakly_canonical(path);
    partial_ = fmt::format("{}.{}.partial", target_.string(), getpid());
    file_ = std::fopen(partial_.c_str(), "wxe");
    if (file_ != nullptr && fs::exists(existing)) fchmod(fileno(file_), static_cast<mode_t>(existing.permissions()));
  }
  if (file_ == nullptr) fail();
}

output_file::~output_file() {
  if (file_ != nullptr && file_ != stdout) static_cast<void>(std::fclose(file_));
  std::error_code ignored;
  if (!partial_.empty()) fs::remove(partial_, ignored);
}

void output_file::flush() {
  if (std::fwrite(buffer_.data(), 1, buffer_.size(), file_) != buffer_.size() || std::fflush(file_) != 0) fail();
  buffer_.clear();
}

void output_file::commit() {
  flush();
  if (file_ != stdout && std::fclose(std::exchange(file_, nullptr)) != 0) fail();
  if (!partial_.empty() && std::rename(partial_.c_str(), target_.c_str()) != 0) fail();
  partial_.clear();
}

void output_file::fail() const {
  throw data_error(fmt::format("cannot write {}: {}", name_, std::generic_category().message(errno)));
}

void append_csv_cell(std::string& row, std::optional<double> value) {
  row += ',';
  if (value) append_number(row, *value);
}

void append_csv_text(std::string& out, std::string_view text) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0;
  const bool quoted = formula || text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
  if (!quoted) {
    out += text;
    return;
  }
  out += '"';
  if (formula) out += '\'';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

}  // namespace tickfit
