#include "fits/estimator_fit.hpp"

#include <charconv>

namespace tickfit {

std::size_t chosen_word(const fit_context& context, std::string_view key, std::span<const std::string_view> words) {
  const std::string_view text = context.option(key);
  if (text.empty()) return 0;
  const auto found = std::ranges::find(words, text);
  if (found == words.end()) throw std::invalid_argument(std::string(key) + " cannot be " + std::string(text));
  return static_cast<std::size_t>(found - words.begin());
}

std::optional<double> number_or_word(const fit_context& context, std::string_view key,
                                     std::span<const std::string_view> words) {
  const std::string_view text = context.option(key);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc{} && end == text.end() && usable(value)) return value;
  static_cast<void>(chosen_word(context, key, words));
  return std::nullopt;
}

}  // namespace tickfit
