#pragma once
#include "adapters/settings/keys.hpp"
#include "daemon/latency/load_link.hpp"

#include <cmath>

namespace tickfit {

/// The ticks of a trial are made beforehand, and held.
inline constexpr std::size_t most_trial_ticks = 30'000'000;

struct latency_settings {
  double rate = 0;  ///< ticks a second
  duration length{};
  duration warm_up{};
  std::size_t symbols = 0;
  duration spacing{};
  load_form form;
  bool search = false;
  bool json = false;
  std::optional<duration> max_p99;
  std::optional<load_target> running;  ///< empty if the command starts a daemon of its own

  /// Throws a usage_error that names any impossible setting.
  [[nodiscard]] static latency_settings resolve(const setting_list& config);

  [[nodiscard]] std::size_t ticks_in(duration span) const noexcept {
    return static_cast<std::size_t>(std::llround(rate * std::chrono::duration<double>(span).count()));
  }
};

/// The settings for a daemon of the command's own: what `config` says to estimate, but none of its feeds, ports,
/// keys or journal, which may be those of a daemon in service.
[[nodiscard]] setting_list own_daemon_settings(const setting_list& config, const load_target& target);

}  // namespace tickfit
