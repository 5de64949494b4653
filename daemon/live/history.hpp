#pragma once

#include "tickfit/core/event.hpp"
#include "tickfit/engine/settings.hpp"

#include <map>

/// What a daemon does to the ticks of --history before it takes them.
namespace tickfit {

/// Leaves out what the journal has given already, so that it is not recorded again at every start. `journalled` says up
/// to when that is, by symbol.
void drop_journalled(event& history, const std::map<std::string, timestamp>& journalled);

/// A download of daily bars often ends with today's, whose close is only the price so far. This leaves today open.
void reopen_today(event& history, const engine_settings& settings, timestamp now);

}  // namespace tickfit
