#pragma once
#include "engine/alert_watch.hpp"
#include "engine/fit_set.hpp"
#include "engine/leg_aligner.hpp"
#include "engine/price_sampler.hpp"
#include "engine/sample_transform.hpp"
#include "engine/session_filter.hpp"
#include "tickfit/engine/sample_times.hpp"

#include <memory>
#include <optional>
#include <string>

namespace tickfit {

/// One thing that is estimated, from its ticks to its estimates. Series share nothing that changes, so
/// each may run on its own thread, with its own sink.
class series {
public:
  /// The sink must outlive it, or be the `owned_sink`.
  series(std::shared_ptr<const series_info> info, estimate_sink& sink, std::unique_ptr<estimate_sink> owned_sink);

  // The engine's thread may call these two while another runs the rest.
  [[nodiscard]] const series_info& info() const noexcept { return *info_; }
  [[nodiscard]] bool admits(const tick& next, tick_counts& counts) {
    if (needs_positive_ && next.price <= 0) [[unlikely]] {
      ++counts.nonpositive;
      return false;
    }
    // Such a tick still closes the session's last samples; those that it would make are dropped.
    if (hours_ && !hours_->ticks.is_open(next.time)) ++counts.closed;
    return true;
  }

  void push(std::size_t leg, timestamp time, double price, timestamp known) {
    known_ = std::max(known_, known);
    const auto emit = [&](const price_sample& sample) { take(sample); };
    if (aligner_) {
      aligner_->push(leg, time, price, emit);
    } else {
      sampler_.push(time, price, emit);
    }
  }

  /// Forgets the open samples, so that earlier times may follow; the next sample follows a break.
  void rewind() noexcept;
  void mark_gap() noexcept { gap_pending_ = true; }

  /// From now on no solve falls due: only the closing one is left.
  void begin_closing() noexcept { closing_ = true; }
  void finish();
  /// Its sink hears nothing until `restate`.
  void keep_silent() noexcept;
  void restate();
  void describe();
  /// Turns its alerts off, and tells its sink that it is going.
  void retire();

private:
  /// Samples close after their ticks, so each has its own place in the calendar.
  struct trading_hours {
    session_filter ticks;
    session_filter samples;
  };

  void take(const price_sample& prices);
  void keep(std::span<const double> sample, sample_marks marks);
  [[nodiscard]] bool solve_due(timestamp sample_time) noexcept;
  void make_due_solve(fit_set& fits);
  void solve(fit_set& fits, flag_set extra);
  [[nodiscard]] solve_result result_of(const fit_set& fits) const noexcept;
  [[nodiscard]] alert_watch::occasion now() const noexcept { return {info_->name, known_, sink_}; }

  price_sampler sampler_;
  std::unique_ptr<leg_aligner> aligner_;  // takes the sampler's place if there are several legs
  std::unique_ptr<trading_hours> hours_;
  bool needs_positive_;
  bool gap_pending_ = false;
  bool rewound_ = false;
  bool closing_ = false;
  timestamp known_ = timestamp::min();

  std::shared_ptr<const series_info> info_;
  const series_settings* settings_;
  estimate_sink* sink_;
  estimate_sink* silenced_sink_ = nullptr;
  std::unique_ptr<estimate_sink> owned_sink_;
  sample_transform transform_;
  sample_times times_;
  std::optional<fit_set> fits_;  // empty if the window is all samples, which are then kept below
  alert_watch alerts_;
  std::vector<double> all_samples_;
  std::vector<sample_marks> all_marks_;

  std::int64_t solve_offset_;
  std::int64_t none_due_before_ = INT64_MIN;
  std::int64_t steps_ = 0;
  std::uint64_t solves_ = 0;
  timestamp as_of_;
  timestamp told_as_of_ = timestamp::min();  // of the last solve that the sink took
};

}  // namespace tickfit
