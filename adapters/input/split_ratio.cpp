#include "adapters/input/split_ratio.hpp"

#include "adapters/text/numbers.hpp"
#include "adapters/text/strings.hpp"

#include <cmath>
#include <fmt/format.h>

namespace tickfit {
namespace {

/// NaN if it is no number.
double share_count(std::string_view text) {
  double count = 0;
  return read_number(trimmed(text), proven_decimal_mark(text).value_or('.'), count) ? count : NAN;
}

}  // namespace

std::optional<double> read_split_ratio(std::string_view text) {
  constexpr double largest = 1e6;
  double after = share_count(text);
  double before = 1;
  for (const std::string_view sign : {":", "/", "-for-", " for "}) {
    const std::size_t at = text.find(sign);
    if (at == std::string_view::npos) continue;
    after = share_count(text.substr(0, at));
    before = share_count(text.substr(at + sign.size()));
  }
  if (before <= 0) return std::nullopt;
  const double ratio = after / before;
  return ratio >= 1 / largest && ratio <= largest ? std::optional{ratio} : std::nullopt;
}

std::optional<double> read_split_cell(std::string_view text) {
  return is_missing_mark(text) || share_count(text) == 0 ? 1 : read_split_ratio(text);
}

std::string format_split_ratio(double ratio) {
  return ratio < 1 ? fmt::format("1:{:.9g}", 1 / ratio) : fmt::format("{:.9g}", ratio);
}

}  // namespace tickfit
