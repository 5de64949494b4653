#pragma once
#include "adapters/bus/feed_socket.hpp"
#include "adapters/input/layout.hpp"
#include "adapters/settings/keys.hpp"
#include "tickfit/engine/settings.hpp"

namespace tickfit {

inline constexpr std::size_t max_feeds = 256;

struct feed_input {
  feed_address address;
  layout messages;
};

/// The feeds of --feed and --feed-bind and of the [[feeds]] tables, each subscribed to the chosen symbols.
[[nodiscard]] std::vector<feed_input> resolve_feeds(const setting_list& config, const symbol_choice& choice);

}  // namespace tickfit
