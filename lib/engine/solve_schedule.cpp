#include "engine/solve_schedule.hpp"

#include "engine/price_sampler.hpp"

namespace tickfit {
namespace {

/// FNV-1a: unlike std::hash, it is the same in every build.
std::uint32_t stable_hash(std::string_view text) noexcept {
  constexpr std::uint32_t basis = 2166136261U;
  constexpr std::uint32_t prime = 16777619U;
  std::uint32_t hash = basis;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * prime;
  return hash;
}

}  // namespace

solve_schedule::solve_schedule(const series_settings& settings, std::string_view series) noexcept
    : step_(settings.step.value_or(duration::zero())), settings_(&settings),
      offset_(settings.stagger ? static_cast<std::int64_t>(stable_hash(series) % settings.every) : 0),
      samples_to_go_(offset_ > 0 ? offset_ : static_cast<std::int64_t>(settings.every)) {}

bool solve_schedule::reach(timestamp time) {
  const auto every = static_cast<std::int64_t>(settings_->every);
  if (settings_->every_session && !settings_->by_session()) {
    const trading_day day = settings_->calendar().day_at_or_after(time);
    due_ = day.close;
    day_end_ = day.end();
  } else if (const std::optional<duration> step = settings_->step; step && !settings_->by_session()) {
    const std::int64_t steps_to_go = ((offset_ - time.time_since_epoch() / *step) % every + every) % every;
    due_ = steps_to_go == 0 ? time : time + span_of(static_cast<std::size_t>(steps_to_go), *step);
  } else {
    owed_after_ = timestamp::max();
    --samples_to_go_;
    if (samples_to_go_ > 0) return false;
    samples_to_go_ = every;
    return true;
  }
  owed_after_ = due_;
  return time == due_;
}

void solve_schedule::note_solve() {
  owed_after_ = timestamp::max();
  // Ticks after hours may yet add samples to a day that has been solved. They wait for the next.
  if (day_end_) {
    const trading_day next = settings_->calendar().day_at_or_after(due_ + duration{1});
    due_ = next.close;
    day_end_ = next.end();
  }
}

void solve_schedule::rewind() noexcept {
  due_ = timestamp::min();
  owed_after_ = timestamp::max();
}

}  // namespace tickfit
