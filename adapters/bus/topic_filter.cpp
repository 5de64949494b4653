#include "adapters/bus/topic_filter.hpp"

#include <algorithm>

namespace tickfit {

topic_filter::topic_filter(std::vector<std::string> prefixes) {
  std::ranges::sort(prefixes);
  for (std::string& prefix : prefixes) {
    if (const std::size_t end = prefix.find(' '); end != std::string::npos) prefix.resize(end + 1);
    if (shortest_.empty() || !prefix.starts_with(shortest_.back())) shortest_.push_back(std::move(prefix));
  }
}

/// With no prefix inside another, only the last that sorts before a topic can match it.
bool topic_filter::matches(std::string_view topic) const noexcept {
  const auto after = std::ranges::upper_bound(shortest_, topic, std::less<>{});
  return after != shortest_.begin() && topic.starts_with(after[-1]);
}

}  // namespace tickfit
