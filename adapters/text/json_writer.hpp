#pragma once

#include "tickfit/core/tick.hpp"

#include <array>
#include <concepts>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tickfit {

/// The shortest digits that read back as the same double, or null if it is not finite.
void append_number(std::string& out, double value);
void append_integer(std::string& out, std::int64_t value);

/// A short name that needs no escape, and so is copied unread. Write it as `"time"_key`.
struct plain_key {
  std::string_view name;
};

consteval plain_key operator""_key(const char* name, std::size_t size) {
  constexpr std::size_t longest = 64;
  const std::string_view text{name, size};
  if (size > longest || text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string_view::npos)
    throw std::invalid_argument("not a plain key");
  return {text};
}

/// Appends one JSON object or array to a string, and places its commas. The text is in the string once the outermost
/// bracket is closed.
class json_writer {
public:
  explicit json_writer(std::string& out) noexcept : out_(&out) {}

  /// Names the next value of an object.
  json_writer& key(std::string_view name) {
    value(name);
    put(':');
    needs_comma_ = false;
    return *this;
  }
  [[gnu::always_inline]] json_writer& key(plain_key plain) {
    const std::size_t size = plain.name.size();
    const std::size_t comma = needs_comma_ ? 1 : 0;
    char* text = room(size + sizeof R"(,"":)");
    used_ += comma + size + 3;
    needs_comma_ = false;
    *text = ',';
    text += comma;
    text[0] = '"';
    std::memcpy(text + 1, plain.name.data(), size);
    text[size + 1] = '"';
    text[size + 2] = ':';
    return *this;
  }

  /// The text is UTF-8.
  void value(std::string_view text);
  /// As `append_number` writes it.
  void value(double number);
  void value(timestamp time);
  template <std::integral Integer> void value(Integer number) {
    if constexpr (std::same_as<Integer, bool>) {
      literal(number ? "true" : "false");
    } else {
      integer(number < 0, number < 0 ? 0 - static_cast<std::uint64_t>(number) : static_cast<std::uint64_t>(number));
    }
  }
  /// A value that is already spelled.
  void literal(std::string_view text);
  /// The shortest digits, with no exponent from 0.0001 to 1e16.
  void decimal(double number);
  void fixed(double number, int decimals);

  template <class Value> void member(std::string_view name, const Value& of) { key(name).value(of); }
  /// Writes nothing if there is no value.
  template <class Value> void member(std::string_view name, const std::optional<Value>& of) {
    if (of) member(name, *of);
  }
  template <class Value> [[gnu::always_inline]] void member(plain_key name, const Value& of) { key(name).value(of); }
  template <class Value> [[gnu::always_inline]] void member(plain_key name, const std::optional<Value>& of) {
    if (of) member(name, *of);
  }

  /// `write()` gives the members or the items.
  template <class Write> void object(Write write) { enclose('{', write, '}'); }
  template <std::invocable Write> void array(Write write) { enclose('[', write, ']'); }
  /// Calls `write(item)` for each item.
  template <class Range, class Write> void array(const Range& items, Write write) {
    array([&] {
      for (const auto& item : items) write(item);
    });
  }
  template <class Range> void values(const Range& items) {
    array(items, [this](const auto& item) { this->value(item); });
  }

  /// The next member or item begins a line, unless it is the first.
  void break_line();

private:
  template <class Write> void enclose(char open, Write& write, char close) {
    begin_value();
    put(open);
    needs_comma_ = false;
    ++depth_;
    write();
    --depth_;
    put(close);
    needs_comma_ = true;
    if (depth_ == 0) flush();
  }
  void begin_value() {
    if (needs_comma_) put(',');
    needs_comma_ = true;
  }
  void put(char byte) {
    *room(1) = byte;
    ++used_;
  }
  void put(std::string_view bytes);
  /// At least `bytes` of the buffer, which must be able to hold them.
  char* room(std::size_t bytes) {
    if (buffer_.size() - used_ < bytes) [[unlikely]]
      flush();
    return buffer_.data() + used_;
  }
  void integer(bool negative, std::uint64_t size);
  void flush();

  std::string* out_;
  std::size_t used_ = 0;
  unsigned depth_ = 0;
  bool needs_comma_ = false;
  std::array<char, 2048> buffer_;  // Appending to a string costs more than most values do.
};

}  // namespace tickfit
