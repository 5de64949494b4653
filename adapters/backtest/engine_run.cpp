#include "adapters/backtest/engine_run.hpp"

#include "adapters/text/strings.hpp"

#include <fmt/core.h>

namespace tickfit {

engine_run::engine_run(const engine_settings& settings, std::vector<estimate_sink*> sinks, series_share* share)
    : sinks_(std::move(sinks)), share_(share),
      current_(std::make_unique<fed_engine>(settings, static_cast<estimate_sink&>(*this), share_)) {
  if (share_ != nullptr) share_->work_for(*this);
  for (const composite_settings& each : settings.composites) {
    for (const std::string& leg : each.legs) absent_legs_.emplace_back(leg, each.name);
  }
}

void engine_run::feed(const input_event& event) {
  if (event.what == input_event::kind::restart) {
    uncounted_ = tick_counts{} - counts();
    current_ = std::make_unique<fed_engine>(*event.settings, static_cast<estimate_sink&>(*this), share_);
    silent_ = true;
  } else if (event.what == input_event::kind::restored) {
    uncounted_ = current_->estimator.counts() - (tick_counts{} - uncounted_);
    silent_ = false;
  } else if (event.what == input_event::kind::ticks) {
    std::erase_if(absent_legs_, [&](const auto& leg) { return std::ranges::count(event.names, leg.first) > 0; });
  }
  current_->feeder.take(event);
}

tick_counts engine_run::counts() const noexcept {
  return current_->estimator.counts() - uncounted_;
}

void engine_run::take(const solve_result& solve) {
  estimates_ += solve.estimates.size();
  const flag_set flags = solve.estimates.front().flags;
  if (flags.has(flag::closing) && flags.has(flag::step_too_fine)) too_fine_.emplace_back(solve.series);
  for (estimate_sink* const sink : sinks_) sink->take(solve);
}

void engine_run::alerted(const alert& change) {
  if (silent_) return;
  alerts_ += std::uint64_t{change.on};
  for (estimate_sink* const sink : sinks_) sink->alerted(change);
}

void engine_run::retired(std::string_view series, std::size_t index) {
  for (estimate_sink* const sink : sinks_) sink->retired(series, index);
}

std::vector<std::string> engine_run::advice() const {
  std::vector<std::string> lines;
  lines.reserve(absent_legs_.size());
  for (const auto& [leg, series] : absent_legs_) {
    lines.push_back(fmt::format("{} has no samples: its leg {} is not in the input; `inspect` lists what is",
                                printable(series), printable(leg)));
  }
  if (estimates_ == 0 && share_ == nullptr) lines.emplace_back("no series has a sample");
  if (!too_fine_.empty()) {
    lines.push_back(
        fmt::format("the step is too fine for {} series, such as {}: few steps have a tick; try a longer --step",
                    with_commas(too_fine_.size()), printable(too_fine_.front())));
  }
  return lines;
}

}  // namespace tickfit
