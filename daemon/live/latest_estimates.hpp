#pragma once
#include "daemon/live/outbox.hpp"

#include <unordered_map>

namespace tickfit {

/// The last message of each fit of each series, and the alerts that are on, for readers that come late.
class latest_estimates {
public:
  void keep(const outbox::item& message);
  void forget(std::size_t series_index) { messages_.erase(series_index); }

  /// Adds a series' last estimates to `into`, if it has any.
  void repeat(std::size_t series_index, outbox& into) const;

  /// Those that start with one of `prefixes`, each marked as a snapshot.
  [[nodiscard]] std::vector<std::string> snapshots(std::vector<std::string> prefixes) const;

private:
  std::unordered_map<std::size_t, std::vector<std::string>> messages_;  // by series, then by fit
  std::unordered_map<std::string, std::string> alerts_;                 // by topic
};

}  // namespace tickfit
