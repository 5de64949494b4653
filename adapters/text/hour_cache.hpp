#pragma once
#include "adapters/text/digit_words.hpp"
#include "tickfit/core/tick.hpp"

#include <array>
#include <string_view>

namespace tickfit {

/// Nearly every written time differs from the one before only in its minutes, seconds and fraction.
/// This remembers the text around those, and reads such a time without parsing the rest again.
class hour_cache {
public:
  /// Takes a text that has been read as `time`, which is `into_hour` past an hour of one offset from UTC.
  void learn(std::string_view text, timestamp time, duration into_hour) noexcept;

  [[nodiscard]] bool read(std::string_view text, timestamp& time) const noexcept {
    using namespace digit_words;
    constexpr std::uint64_t colons = std::uint64_t{':'} << 16U | std::uint64_t{':'} << 40U;
    constexpr std::uint64_t colon_bytes = colons / ':' * 0xff;
    const std::size_t seconds_end = prefix_size_ + sizeof("MM:SS") - 1;
    if (text.size() < seconds_end + suffix_size_ || !has_learnt_ends(text)) return false;

    const auto clock = load<std::uint64_t>(&text[seconds_end - 8]);  // HH:MM:SS
    const std::uint64_t digits = last_of(clock ^ (colons ^ (zeros & colon_bytes)), 5);
    const std::uint64_t minutes_0_seconds = value_of(digits);
    const auto minutes = static_cast<std::int64_t>(minutes_0_seconds / 1000);
    const auto seconds = static_cast<std::int64_t>(minutes_0_seconds % 1000);
    if (!all_digits(digits) || minutes > 59 || seconds > 59) return false;

    std::uint64_t nanoseconds = 0;
    const std::size_t end = text.size() - suffix_size_;
    if (end > seconds_end && !read_fraction(text.substr(0, end), end - seconds_end - 1, nanoseconds)) return false;
    time = start_ + std::chrono::seconds{60 * minutes + seconds} + duration{nanoseconds};
    return true;
  }

private:
  static constexpr std::size_t word = sizeof(std::uint64_t);

  [[nodiscard]] bool has_learnt_ends(std::string_view text) const noexcept {
    using digit_words::load;
    return load<std::uint64_t>(text.data()) == front_ &&
           load<std::uint64_t>(&text[prefix_size_ - word]) == prefix_back_ &&
           (load<std::uint64_t>(&text[text.size() - word]) & suffix_mask_) == suffix_;
  }

  /// The last `count` characters, which must be 1 to 9 digits after a point or comma.
  [[nodiscard]] static bool read_fraction(std::string_view text, std::size_t count,
                                          std::uint64_t& nanoseconds) noexcept {
    using namespace digit_words;
    static constexpr std::array<std::uint64_t, 9> scale{0,      100'000'000, 10'000'000, 1'000'000, 100'000,
                                                        10'000, 1'000,       100,        10};
    if (count < 1 || count > 9 || (text[text.size() - count - 1] | ('.' ^ ',')) != '.') return false;
    if (count == 9) return read_long_integer(text.substr(text.size() - count), nanoseconds);
    const std::uint64_t digits = last_of(load<std::uint64_t>(&text[text.size() - word]), count);
    nanoseconds = value_of(digits) * scale[count];
    return all_digits(digits);
  }

  timestamp start_;
  std::size_t prefix_size_ = SIZE_MAX / 2;  // up to the minutes: one to two words, which these two cover
  std::uint64_t front_ = 0;
  std::uint64_t prefix_back_ = 0;
  std::size_t suffix_size_ = 0;  // after the fraction: under a word
  std::uint64_t suffix_mask_ = 0;
  std::uint64_t suffix_ = 0;
};

}  // namespace tickfit
