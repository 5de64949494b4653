#pragma once
#include <set>
#include <string>

/// Files of CURVE keys, which are 40 characters of Z85. No error shows what a file holds.
namespace tickfit {

[[nodiscard]] bool is_key(std::string_view text);
[[nodiscard]] std::string public_key_of(const std::string& secret_key);

/// Writes a new secret key to `path`, for its owner alone, and the public key to `path`.pub, and returns
/// the latter. Throws data_error, and leaves no new file, if either exists or cannot be written.
std::string write_key_pair(const std::string& path);

/// The file is "secret KEY". Throws usage_error if it is not, or if all users have access to it.
[[nodiscard]] std::string read_secret_key(const std::string& path);

/// A key a line, each with any remark after a space; blank lines and those that start with "# " are skipped.
/// Throws usage_error on any other line, or if there is no key.
[[nodiscard]] std::set<std::string> read_public_keys(const std::string& path);

}  // namespace tickfit
