#pragma once
#include "adapters/bus/feed_config.hpp"
#include "adapters/journal/segment_writer.hpp"
#include "daemon/live/http_settings.hpp"

namespace tickfit {

struct live_settings {
  setting_list given;
  engine_settings engine;
  std::vector<feed_input> feeds;
  std::string publish;
  link_security publish_security;
  std::optional<http_settings> http;
  std::string webhook_url;  ///< a secret; empty if there is none
  bool curves = false;
  std::size_t threads = 1;
  duration stale_after{};
  duration retire_after{};
  std::optional<duration> checkpoint_every;
  segment_writer::disk_write disk = segment_writer::write_to_disk;  ///< a simulation may give one that fails

  /// Throws a usage_error that names any impossible setting.
  [[nodiscard]] static live_settings resolve(const setting_list& config);

  /// The security of every socket.
  [[nodiscard]] std::vector<link_security*> links();

  /// Throws a usage_error if `next` differs in something that a running daemon cannot change.
  void require_reloadable(const live_settings& next) const;
};

}  // namespace tickfit
