#include "adapters/text/hour_cache.hpp"

namespace tickfit {

void hour_cache::learn(std::string_view text, timestamp time, duration into_hour) noexcept {
  using digit_words::load;
  const std::size_t prefix_size = text.find(':') + 1;
  const std::size_t seconds_end = prefix_size + sizeof("MM:SS") - 1;
  if (prefix_size < word || prefix_size > 2 * word || text.size() < seconds_end) return;
  const std::size_t suffix_size =
      text.size() - std::min(text.size(), text.find_first_not_of(".,0123456789", seconds_end));
  if (suffix_size >= word || text.substr(text.size() - suffix_size).starts_with(':')) return;

  hour_cache learnt;
  learnt.start_ = time - into_hour;
  learnt.prefix_size_ = prefix_size;
  learnt.front_ = load<std::uint64_t>(text.data());
  learnt.prefix_back_ = load<std::uint64_t>(&text[prefix_size - word]);
  learnt.suffix_size_ = suffix_size;
  learnt.suffix_mask_ = ~(UINT64_MAX >> (8 * suffix_size));
  learnt.suffix_ = load<std::uint64_t>(&text[text.size() - word]) & learnt.suffix_mask_;
  if (timestamp again; learnt.read(text, again) && again == time) *this = learnt;
}

}  // namespace tickfit
