#include "adapters/bus/secret_file.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <fcntl.h>
#include <filesystem>
#include <fmt/core.h>
#include <fstream>
#include <unistd.h>
#include <utility>

namespace tickfit {

void write_new_file(const std::string& path, std::string_view text, mode_t mode) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file < 0 && errno == EEXIST) throw data_error(printable(path) + " exists, and a key is never overwritten");
  const bool written =
      file >= 0 && std::cmp_equal(write(file, text.data(), text.size()), text.size()) && fsync(file) == 0;
  const int error = errno;
  if (file >= 0) close(file);
  if (written) return;
  if (file >= 0) unlink(path.c_str());
  throw data_error(fmt::format("{}: {}", printable(path), std::generic_category().message(error)));
}

std::vector<std::string> read_key_lines(const std::string& path) {
  constexpr std::uintmax_t most_bytes = std::uintmax_t{1} << 20U;
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(path, error);
  if (error) throw usage_error(fmt::format("{}: {}", printable(path), error.message()));
  if (bytes > most_bytes) throw usage_error(printable(path) + ": a key file has at most 1 MiB");
  std::ifstream file(path);
  if (!file) throw usage_error(fmt::format("{}: {}", printable(path), std::generic_category().message(errno)));
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.emplace_back(trimmed(line.substr(0, line.find('\r'))));
  return lines;
}

/// A group may read it: that is how systemd's credentials appear.
void require_private(const std::string& path, std::string_view what) {
  using std::filesystem::perms;
  if ((std::filesystem::status(path).permissions() & (perms::others_all | perms::group_write)) != perms::none)
    throw usage_error(fmt::format("{}: other users have access to this {}; chmod 600 it", printable(path), what));
}

std::string read_secret_line(const std::string& path, std::string_view what) {
  const std::vector<std::string> lines = read_key_lines(path);
  require_private(path, what);
  return lines.empty() ? std::string{} : lines.front();
}

}  // namespace tickfit
