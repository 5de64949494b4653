#include "daemon/latest_estimates.hpp"

namespace tickfit {

void latest_estimates::keep(const outbox::item& message) {
  if (message.what == outbox::item::kind::alert) {
    const std::string topic{message.text.substr(0, message.text.find(' '))};
    alerts_.erase(topic);
    if (message.fit == 1) alerts_.emplace(topic, message.text);
    return;
  }
  auto& [digest, fits] = solves_[message.series_index];
  if (message.what == outbox::item::kind::solve) {
    digest = message.text;
    return;
  }
  if (fits.size() <= message.fit) fits.resize(message.fit + 1);
  fits[message.fit] = message.text;
}

void latest_estimates::repeat(std::size_t series_index, outbox& into) const {
  const auto found = solves_.find(series_index);
  if (found == solves_.end()) return;
  const auto& [digest, fits] = found->second;
  into.add({outbox::item::kind::solve, series_index, 0, digest});
  for (std::size_t fit = 0; fit < fits.size(); ++fit)
    into.add({outbox::item::kind::estimate, series_index, fit, fits[fit]});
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
  for (const auto& [series, solve] : solves_) std::ranges::for_each(solve.messages, consider);
  for (const auto& [topic, message] : alerts_) consider(message);
  return found;
}

}  // namespace tickfit
