#include "adapters/bus/curve_keys.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <filesystem>
#include <fmt/core.h>
#include <fstream>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>
#include <zmq.hpp>

namespace tickfit {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t key_characters = 40;
constexpr std::string_view secret_mark = "secret ";
using key_buffer = std::array<char, key_characters + 1>;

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

std::vector<std::string> read_lines(const std::string& path) {
  constexpr std::uintmax_t most_bytes = std::uintmax_t{1} << 20U;
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(path, error);
  if (error) throw usage_error(fmt::format("{}: {}", printable(path), error.message()));
  if (bytes > most_bytes) throw usage_error(printable(path) + ": a key file has at most 1 MiB");
  std::ifstream file(path);
  if (!file) throw usage_error(fmt::format("{}: {}", printable(path), std::generic_category().message(errno)));
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.emplace_back(trimmed(line.substr(0, line.find('\r'))));
  return lines;
}

}  // namespace

bool is_key(std::string_view text) {
  std::array<std::uint8_t, 32> bytes{};
  const auto is_visible = [](char c) { return c > ' ' && c <= '}'; };
  return text.size() == key_characters && std::ranges::all_of(text, is_visible) &&
         zmq_z85_decode(bytes.data(), std::string(text).c_str()) != nullptr;
}

std::string public_key_of(const std::string& secret_key) {
  key_buffer key{};
  if (zmq_curve_public(key.data(), secret_key.c_str()) != 0) throw zmq::error_t();
  return key.data();
}

std::string write_key_pair(const std::string& path) {
  key_buffer public_key{};
  key_buffer secret_key{};
  if (zmq_curve_keypair(public_key.data(), secret_key.data()) != 0) throw data_error("this libzmq has no CURVE");
  write_new_file(path, fmt::format("{}{}\n", secret_mark, secret_key.data()), S_IRUSR | S_IWUSR);
  try {
    write_new_file(path + ".pub",
                   fmt::format("{} {}\n", public_key.data(), printable(fs::path(path).filename().string())),
                   S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
  } catch (const data_error&) {
    unlink(path.c_str());
    throw;
  }
  return public_key.data();
}

std::string read_secret_key(const std::string& path) {
  const std::vector<std::string> lines = read_lines(path);
  std::string_view key = lines.empty() ? std::string_view{} : lines.front();
  if (!consume(key, secret_mark) || !is_key(key))
    throw usage_error(printable(path) + ": not a secret key; `tickfit keygen FILE` makes one");
  // A group may read it: that is how systemd's credentials appear.
  if ((fs::status(path).permissions() & (fs::perms::others_all | fs::perms::group_write)) != fs::perms::none)
    throw usage_error(printable(path) + ": other users have access to this secret key; chmod 600 it");
  return std::string(key);
}

std::set<std::string> read_public_keys(const std::string& path) {
  std::set<std::string> keys;
  std::size_t number = 0;
  for (const std::string& line : read_lines(path)) {
    ++number;
    const std::string word = line.substr(0, line.find_first_of(" \t"));
    if (word.empty() || word == "#") continue;
    if (!is_key(word)) {
      throw usage_error(fmt::format("{}:{}: {}", printable(path), number,
                                    line.starts_with(secret_mark) ? "this is a secret key; give its .pub file"
                                                                  : "not a public key (40 characters of Z85)"));
    }
    keys.insert(word);
  }
  if (keys.empty()) throw usage_error(printable(path) + ": holds no key");
  return keys;
}

}  // namespace tickfit
