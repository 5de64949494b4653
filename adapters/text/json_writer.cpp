#include "adapters/text/json_writer.hpp"

#include "adapters/text/number_text.hpp"
#include "adapters/text/time_text.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace tickfit {
namespace {

/// Needs `number_room`, and returns the end of what it wrote.
char* write_number(char* text, double value) noexcept {
  constexpr std::string_view null = "null";
  if (!std::isfinite(value)) return std::ranges::copy(null, text).out;
  return write_shortest(text, value);
}

bool needs_escape(char byte) noexcept {
  return byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < ' ';
}

}  // namespace

void append_number(std::string& out, double value) {
  std::array<char, number_room> text;
  out.append(text.data(), static_cast<std::size_t>(write_number(text.data(), value) - text.data()));
}

void append_integer(std::string& out, std::int64_t value) {
  const fmt::format_int digits(value);
  out.append(digits.data(), digits.size());
}

void json_writer::value(std::string_view text) {
  constexpr std::size_t short_text = 64;
  begin_value();
  put('"');
  if (text.size() < short_text) {  // Nearly all keys and names: copy and check in one pass.
    char* out = room(short_text);
    bool escapes = false;
    for (const char byte : text) {
      *out++ = byte;
      escapes |= needs_escape(byte);
    }
    if (!escapes) {
      *out = '"';
      used_ += text.size() + 1;
      return;
    }
  }
  while (!text.empty()) {
    const auto plain = static_cast<std::size_t>(std::ranges::find_if(text, needs_escape) - text.begin());
    put(text.substr(0, plain));
    if (plain == text.size()) break;
    const char byte = text[plain];
    put(byte < ' ' ? fmt::format("\\u{:04x}", static_cast<int>(byte)) : fmt::format("\\{}", byte));
    text.remove_prefix(plain + 1);
  }
  put('"');
}

void json_writer::value(double number) {
  begin_value();
  used_ = static_cast<std::size_t>(write_number(room(number_room), number) - buffer_.data());
}

void json_writer::value(timestamp time) {
  begin_value();
  put('"');
  used_ = static_cast<std::size_t>(write_time(room(time_room), time) - buffer_.data());
  put('"');
}

void json_writer::integer(bool negative, std::uint64_t size) {
  begin_value();
  if (negative) put('-');
  used_ = static_cast<std::size_t>(write_whole(room(number_room), size) - buffer_.data());
}

void json_writer::literal(std::string_view text) {
  begin_value();
  put(text);
}

void json_writer::decimal(double number) {
  literal(std::isfinite(number) ? fmt::format("{}", number) : "null");
}

void json_writer::fixed(double number, int decimals) {
  literal(std::isfinite(number) ? fmt::format("{:.{}f}", number, decimals) : "null");
}

void json_writer::break_line() {
  if (needs_comma_) put(",\n");
  needs_comma_ = false;
}

void json_writer::put(std::string_view bytes) {
  if (bytes.size() > buffer_.size()) [[unlikely]] {
    flush();
    out_->append(bytes);
    return;
  }
  std::ranges::copy(bytes, room(bytes.size()));
  used_ += bytes.size();
}

void json_writer::flush() {
  out_->append(buffer_.data(), used_);
  used_ = 0;
}

}  // namespace tickfit
