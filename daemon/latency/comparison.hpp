#pragma once
#include "daemon/latency/latency_settings.hpp"
#include "daemon/latency/tick_stream.hpp"

namespace tickfit {

/// A daemon and a forwarder under the same load.
struct comparison {
  struct side {
    trial timed;
    std::optional<double> highest_rate;  ///< if it was searched for
  };

  std::size_t symbols = 0;
  bool windows_full = false;
  side daemon;
  side forwarder;
};

/// Fills the daemon's windows, then loads each target in turn. `tell` gets a line as each stage begins.
/// Throws data_error if a target fails, or if no estimate comes to be timed.
[[nodiscard]] comparison compare(const load_target& daemon, const load_target& forwarder, tick_stream& stream,
                                 const engine_settings& series, const latency_settings& settings,
                                 const std::function<void(std::string_view)>& tell);

[[nodiscard]] std::string as_table(const comparison& result, const latency_settings& settings);
[[nodiscard]] std::string as_json(const comparison& result, const latency_settings& settings);

/// Why the daemon fails `max_p99`, if it does.
[[nodiscard]] std::optional<std::string> miss(const trial& daemon, const latency_settings& settings);

}  // namespace tickfit
