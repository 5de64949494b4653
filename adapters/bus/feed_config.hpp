#pragma once
#include "adapters/settings/setting_list.hpp"
#include "adapters/input/layout.hpp"
#include "adapters/bus/feed_socket.hpp"
#include "tickfit/engine/settings.hpp"

namespace tickfit {

inline constexpr std::string_view default_feed = "tcp://127.0.0.1:5555";
inline constexpr std::string_view default_estimates = "tcp://127.0.0.1:5556";
inline constexpr std::size_t max_feeds = 256;

struct feed_input {
  feed_address address;
  layout messages;
};

/// The feeds of --feed and --feed-bind and of the [[feeds]] tables, each subscribed to the chosen symbols.
[[nodiscard]] std::vector<feed_input> resolve_feeds(const setting_list& given, const symbol_choice& choice);

}  // namespace tickfit
