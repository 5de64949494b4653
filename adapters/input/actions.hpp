#pragma once
#include "adapters/settings/setting_list.hpp"
#include "tickfit/core/event.hpp"

namespace tickfit {

/// The splits in the files that --actions names, as one event with its own names: `split` ticks in order of time, each
/// at its date's midnight UTC. It has no ticks if there are none. A bad row is a data_error with its file and line.
[[nodiscard]] event read_actions(const setting_list& config);

}  // namespace tickfit
