#include "daemon/live/silence_watch.hpp"

#include <algorithm>
#include <utility>

namespace tickfit {

void silence_watch::excuse() noexcept {
  checked_ = steady::now();
}

silence_watch::changes silence_watch::check(std::span<const std::string> names, duration stale_after,
                                            duration retire_after) {
  constexpr int usual_silences = 10;
  constexpr int memory = 16;
  const steady::time_point now = steady::now();
  const duration elapsed = now - std::exchange(checked_, now);
  states_.resize(names.size());
  ticked_.resize(names.size());
  changes found;
  for (symbol_id id = 0; id < names.size(); ++id) {
    state& symbol = states_[id];
    if (names[id].empty()) continue;
    const duration patience = std::max(stale_after, usual_silences * symbol.usual_silence);
    if (std::exchange(ticked_[id], 0) != 0) {
      // A halt counts only up to the patience, so that it teaches little.
      symbol.usual_silence += (std::min(std::exchange(symbol.silence, {}), patience) - symbol.usual_silence) / memory;
      if (std::exchange(symbol.stale, false)) found.live_again.push_back(id);
      continue;
    }
    symbol.silence += elapsed;
    if (symbol.silence >= retire_after) {
      symbol.silence = {};  // for one that the caller keeps
      found.idle.push_back(id);
    } else if (symbol.silence >= patience && !std::exchange(symbol.stale, true)) {
      found.gone_stale.push_back(id);
    }
  }
  return found;
}

}  // namespace tickfit
