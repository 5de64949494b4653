#include "daemon/live/latest_estimates.hpp"

namespace tickfit {

void latest_estimates::keep(const outbox::item& message) {
  if (message.what == outbox::item::kind::alert) {
    const std::string topic{message.text.substr(0, message.text.find(' '))};
    alerts_.erase(topic);
    if (message.fit == 1) alerts_.emplace(topic, message.text);
    return;
  }
  std::vector<std::string>& fits = messages_[message.series_index];
  if (fits.size() <= message.fit) fits.resize(message.fit + 1);
  fits[message.fit] = message.text;
}

void latest_estimates::repeat(std::size_t series_index, outbox& into) const {
  const auto found = messages_.find(series_index);
  for (std::size_t fit = 0; found != messages_.end() && fit < found->second.size(); ++fit)
    into.add({outbox::item::kind::estimate, series_index, fit, found->second[fit]});
}

std::vector<std::string> latest_estimates::snapshots(std::vector<std::string> prefixes) const {
  // With no prefix inside another, only the last that sorts before a message can match it.
  std::ranges::sort(prefixes);
  std::vector<std::string> shortest;
  for (std::string& prefix : prefixes) {
    if (shortest.empty() || !prefix.starts_with(shortest.back())) shortest.push_back(std::move(prefix));
  }
  std::vector<std::string> found;
  const auto consider = [&](const std::string& message) {
    const auto after = std::ranges::upper_bound(shortest, message);
    if (!message.empty() && after != shortest.begin() && message.starts_with(after[-1]))
      found.push_back(message.substr(0, message.size() - 1) + R"(,"snapshot":true})");
  };
  for (const auto& [series, fits] : messages_) std::ranges::for_each(fits, consider);
  for (const auto& [topic, message] : alerts_) consider(message);
  return found;
}

}  // namespace tickfit
