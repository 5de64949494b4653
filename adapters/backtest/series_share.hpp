#pragma once
#include "tickfit/engine/lanes.hpp"

namespace tickfit {

/// Splits one backtest among processes that each read all of its input: this one works on every `count`th series,
/// from the one at `place`. All see the same ticks and make the same series, so defaults, limits and spreads come
/// out as in one process.
class series_share final : public series_lanes {
public:
  series_share(std::size_t place, std::size_t count) noexcept : place_(place), count_(count) {}

  /// Where its own series' results go. It must be set before the first tick.
  void work_for(estimate_sink& sink) noexcept { sink_ = &sink; }
  /// Counts the steps of work of all series, so it orders results among the shares.
  [[nodiscard]] std::int64_t position() const noexcept { return position_; }

  [[nodiscard]] std::uint32_t choose(bool /*slow*/) override { return made_++ % count_ == place_ ? own : others; }

  void post(std::uint32_t to, const series_task& task) override {
    ++position_;
    if (to == own || task.what == series_task::action::retire) task.run(*sink_);
  }

private:
  static constexpr std::uint32_t own = 0;
  static constexpr std::uint32_t others = 1;

  std::size_t place_;
  std::size_t count_;
  std::size_t made_ = 0;
  std::int64_t position_ = 0;
  estimate_sink* sink_ = nullptr;
};

}  // namespace tickfit
