#pragma once
#include "adapters/text/digit_words.hpp"
#include "tickfit/window/sample_ring.hpp"

#include <optional>
#include <string_view>

namespace tickfit {

/// Reads a number as people and spreadsheets write it: with `decimal_mark`, and perhaps grouped
/// thousands, a plus sign, a currency or percent sign, or brackets for a negative. Returns false unless
/// the whole text is one. "inf", "nan" and overflows do read, as values that are not finite.
[[nodiscard]] bool read_number(std::string_view text, char decimal_mark, double& value) noexcept;

/// The same for a price, which must be `usable`.
[[nodiscard, gnu::always_inline]] inline bool read_usable(std::string_view text, char decimal_mark,
                                                          double& value) noexcept {
  return digit_words::read_short_decimal(text, decimal_mark, value) ||
         (read_number(text, decimal_mark, value) && usable(value));
}

/// The usual ways to say that there is no value: nothing, ".", "NA", "null", "NaN" and so on.
[[nodiscard]] bool is_missing_mark(std::string_view text);

/// The decimal mark that one number proves, if it proves any: "1,5" does, and "1,234" does not.
[[nodiscard]] std::optional<char> proven_decimal_mark(std::string_view text) noexcept;

}  // namespace tickfit
