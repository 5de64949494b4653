#pragma once
#include "adapters/text/digit_words.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace tickfit {

/// A short cut for the commonest JSON tick, such as {"time":1767261600,"price":1.5}: one object that holds only
/// wanted numbers, under short plain keys. It gives the same texts as a general parser, or declines.
class flat_numbers {
public:
  /// A record with a longer key, or an odd one, will be declined.
  void want(std::string_view key, std::size_t field) {
    const auto plain = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
    std::string text = std::string(key) + "\":";
    const std::size_t size = text.size();
    if (size > word_size || !std::ranges::all_of(key, plain)) return;
    text.resize(word_size);
    keys_.push_back(
        {digit_words::load<std::uint64_t>(text.data()), UINT64_MAX >> (8 * (word_size - size)), size, field});
  }

  /// Eight bytes past the record must be readable. If it declines, it may have set some of `fields`.
  [[nodiscard]] bool read(std::string_view record, std::span<std::string_view> fields) const noexcept {
    if (!record.ends_with('}') || !consume(record, "{\"")) return false;
    // The last brace is in no key or number, so nothing below runs past it.
    for (;;) {
      const auto word = digit_words::load<std::uint64_t>(record.data());
      const auto found =
          std::ranges::find_if(keys_, [word](const known_key& key) { return (word & key.mask) == key.word; });
      if (found == keys_.end()) return false;
      record.remove_prefix(found->size);
      consume(record, " ");
      if (!is_digit(record.front()) && record.front() != '-') return false;
      fields[found->field] = record.substr(0, number_length(record));
      record.remove_prefix(fields[found->field].size());
      if (!consume(record, ",\"") && !consume(record, ", \"")) return record.size() == 1;
    }
  }

private:
  static constexpr std::size_t word_size = sizeof(std::uint64_t);

  /// With its closing quote and the colon.
  struct known_key {
    std::uint64_t word;
    std::uint64_t mask;
    std::size_t size;
    std::size_t field;
  };

  /// How many characters from '-' to '9' begin the text, which must hold some other.
  static std::size_t number_length(std::string_view text) noexcept {
    using digit_words::every_byte;
    for (std::size_t length = 0;; length += word_size) {
      const auto word = digit_words::load<std::uint64_t>(&text[length]);
      const std::uint64_t others =
          ((word + (0x7f - '9') * every_byte) | (word - '-' * every_byte)) & (0x80 * every_byte);
      if (others != 0) return length + static_cast<std::size_t>(std::countr_zero(others)) / 8;
    }
  }

  std::vector<known_key> keys_;
};

}  // namespace tickfit
