#include "adapters/output/output_file.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/json_writer.hpp"

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace tickfit {

namespace fs = std::filesystem;

namespace {

/// A reader strips one apostrophe from before a formula's mark, so text that has its own there needs one more.
bool looks_like_formula(std::string_view text) noexcept {
  const std::size_t first = text.find_first_not_of('\'');
  if (first == std::string_view::npos) return false;
  const char mark = text[first];
  return text.front() == '\t' || text.front() == '\r' || mark == '=' || mark == '+' || mark == '-' || mark == '@';
}

bool needs_csv_quotes(char c) noexcept {
  return c == ',' || c == ';' || c == '\t' || c == '"' || c == '\r' || c == '\n';
}

}  // namespace

bool is_standard_output(std::string_view path) noexcept {
  return path.empty() || path == "-" || path == "/dev/stdout" || path == "/dev/fd/1";
}

fs::path output_target(const fs::path& path) {
  constexpr int most_links = 40;
  std::error_code unreachable;  // Opening the file will give the cause.
  fs::path target = fs::absolute(path, unreachable);
  for (int links = 0; links < most_links && fs::is_symlink(target, unreachable); ++links)
    target = target.parent_path() / fs::read_symlink(target, unreachable);
  const fs::path resolved = fs::weakly_canonical(target, unreachable);
  return unreachable ? target : resolved;
}

output_file::output_file(const std::string& path) : name_("standard output") {
  if (is_standard_output(path)) return;
  name_ = path;
  const fs::file_status existing = fs::status(path);
  // A device or pipe cannot be replaced, nor can a file that is only reached through one.
  if ((fs::exists(existing) && !fs::is_regular_file(existing)) || path.starts_with("/dev/std") ||
      path.starts_with("/dev/fd/")) {
    file_ = std::fopen(path.c_str(), "ae");
  } else {
    target_ = output_target(path);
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
  unsynced_bytes_ += buffer_.size();
  buffer_.clear();
  start_sync();
}

/// The disk works while the rest is made, which leaves `commit` little to wait for. That reports any failure.
void output_file::start_sync() noexcept {
  constexpr std::size_t worth_syncing = std::size_t{8} << 20U;
  if (partial_.empty() || unsynced_bytes_ < worth_syncing) return;
  unsynced_bytes_ = 0;
  static_cast<void>(sync_file_range(fileno(file_), 0, 0, SYNC_FILE_RANGE_WRITE));
}

void output_file::commit() {
  flush();
  // Some file systems cannot sync.
  if (!partial_.empty() && fsync(fileno(file_)) != 0 && errno != EINVAL) fail();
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

bool is_plain_csv_text(std::string_view text) noexcept {
  return !looks_like_formula(text) && std::ranges::none_of(text, needs_csv_quotes);
}

void append_csv_text(std::string& out, std::string_view text) {
  if (is_plain_csv_text(text)) {
    out += text;
    return;
  }
  out += '"';
  if (looks_like_formula(text)) out += '\'';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

}  // namespace tickfit
