#pragma once
#include <string>
#include <sys/types.h>
#include <vector>

/// Small files of keys, tokens and secret addresses. No error shows what a file holds.
namespace tickfit {

/// Throws data_error, and leaves no new file, if it exists or cannot be written.
void write_new_file(const std::string& path, std::string_view text, mode_t mode);

/// Its lines, trimmed. Throws usage_error if it cannot be read, or is over 1 MiB.
[[nodiscard]] std::vector<std::string> read_key_lines(const std::string& path);

/// Throws usage_error if all users have access to the file. `what` names its contents, such as "secret key".
void require_private(const std::string& path, std::string_view what);

/// The first line of a private file.
[[nodiscard]] std::string read_secret_line(const std::string& path, std::string_view what);

}  // namespace tickfit
