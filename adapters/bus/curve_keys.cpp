#include "adapters/bus/curve_keys.hpp"

#include "adapters/bus/secret_file.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zmq.hpp>

namespace tickfit {
namespace {

constexpr std::size_t key_characters = 40;
constexpr std::string_view secret_mark = "secret ";
using key_buffer = std::array<char, key_characters + 1>;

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
    write_new_file(
        path + ".pub",
        fmt::format("{} {}\n", public_key.data(), printable(std::filesystem::path(path).filename().string())),
        S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
  } catch (const data_error&) {
    unlink(path.c_str());
    throw;
  }
  return public_key.data();
}

std::string read_secret_key(const std::string& path) {
  const std::vector<std::string> lines = read_key_lines(path);
  std::string_view key = lines.empty() ? std::string_view{} : lines.front();
  if (!consume(key, secret_mark) || !is_key(key))
    throw usage_error(printable(path) + ": not a secret key; `tickfit keygen FILE` makes one");
  require_private(path, "secret key");
  return std::string(key);
}

std::set<std::string> read_public_keys(const std::string& path) {
  std::set<std::string> keys;
  std::size_t number = 0;
  for (const std::string& line : read_key_lines(path)) {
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
