#pragma once
#include "tickfit/engine/records.hpp"

#include <memory>
#include <vector>

namespace tickfit {

/// The alerts of one message, in the order in which they came.
struct alert_bundle {
  static constexpr std::size_t most_alerts = 1000;

  std::vector<std::shared_ptr<const alert_record>> alerts;
  std::uint64_t dropped = 0;  ///< those that came after it was full
};

/// JSON with a `text` for Slack and Mattermost, in which no symbol can be markup, a link or a mention, and with the
/// `alerts` as the bus has them.
[[nodiscard]] std::string webhook_message(const alert_bundle& bundle);

}  // namespace tickfit
