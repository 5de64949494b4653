#include "daemon/latest_estimates.hpp"

namespace tickfit {

void latest_estimates::keep(const outbox::item& estimate) {
  std::vector<std::string>& fits = messages_[estimate.series_index];
  if (fits.size() <= estimate.fit) fits.resize(estimate.fit + 1);
  fits[estimate.fit] = estimate.text;
}

std::vector<std::string> latest_estimates::snapshots(std::vector<std::string> prefixes) const {
  // With no prefix inside another, only the last that sorts before a message can match it.
  std::ranges::sort(prefixes);
  std::vector<std::string> shortest;
  for (std::string& prefix : prefixes) {
    if (shortest.empty() || !prefix.starts_with(shortest.back())) shortest.push_back(std::move(prefix));
  }
  std::vector<std::string> found;
  for (const auto& [series, fits] : messages_) {
    for (const std::string& message : fits) {
      const auto after = std::ranges::upper_bound(shortest, message);
      if (!message.empty() && after != shortest.begin() && message.starts_with(after[-1]))
        found.push_back(message.substr(0, message.size() - 1) + R"(,"snapshot":true})");
    }
  }
  return found;
}

}  // namespace tickfit
