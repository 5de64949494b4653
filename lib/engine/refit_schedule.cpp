#include "engine/refit_schedule.hpp"

#include "tickfit/core/state_archive.hpp"

namespace tickfit {
namespace {

/// Whether every fit would begin from the same status and caveats.
bool is_assessed_alike(const outcome& before, const outcome& now, std::size_t window) noexcept {
  const auto is_same = [&](flag caveat) { return before.flags.has(caveat) == now.flags.has(caveat); };
  const auto has_reached = [&](std::size_t samples) { return before.n < samples && now.n >= samples; };
  const bool has_warmed = has_reached(min_samples) || has_reached(window);
  return before.status == now.status && !has_warmed && is_same(flag::gap) && is_same(flag::spans_break) &&
         is_same(flag::step_too_fine);
}

}  // namespace

bool refit_schedule::see_solve(const sample_ring& ring, std::size_t interval, timestamp as_of) noexcept {
  if (interval == 1) return true;
  const outcome window = ring.assess(min_bars);
  if (stands_ && ring.head() < due_ && is_assessed_alike(window_, window, ring.window())) return false;
  stands_ = window.status != status::warming;
  due_ = (ring.head() / interval + 1) * interval;
  window_ = window;
  fitted_ = as_of;
  return true;
}

void refit_schedule::exchange_state(state_archive& archive) {
  archive(stands_, due_, window_, fitted_);
}

}  // namespace tickfit
