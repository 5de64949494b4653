#pragma once

#include "engine/alert_watch.hpp"
#include "engine/data_faults.hpp"
#include "engine/fit_set.hpp"
#include "engine/leg_aligner.hpp"
#include "engine/mark_clock.hpp"
#include "engine/refit_schedule.hpp"
#include "engine/sample_transform.hpp"
#include "engine/session_sampler.hpp"
#include "engine/solve_schedule.hpp"
#include "numeric/prefetch.hpp"
#include "tickfit/engine/sample_times.hpp"

namespace tickfit {

/// One thing that is estimated, from its ticks to its estimates. Series share nothing that changes, so
/// each may run on its own thread, with its own sink.
class series {
public:
  /// The sink must outlive it, or be the `owned_sink`.
  series(std::shared_ptr<const series_info> info, estimate_sink& sink, std::unique_ptr<estimate_sink> owned_sink);

  // The engine's thread may call these four while another runs the rest.
  [[nodiscard]] const series_info& info() const noexcept { return *info_; }
  [[nodiscard]] bool takes_logarithms() const noexcept { return needs_positive_; }
  /// One symbol, with no sessions, marks or benchmark.
  [[nodiscard]] bool is_plain() const noexcept { return plain_; }
  [[nodiscard]] bool is_open(timestamp time) { return !hours_ || hours_->ticks.is_open(time); }

  /// Asks for what an ordinary tick reads to be brought into the cache.
  void prefetch_for_tick() const noexcept { prefetch_each(sampler_, tasks_, schedule_, faults_); }

  /// Call it before each task that follows from the events. False if a snapshot that it has loaded had done that one.
  [[nodiscard]] bool counts_task() noexcept { return ++tasks_ > 0; }
  void skip_tasks(std::int64_t count) noexcept { tasks_ = -count; }

  void push(std::size_t leg, timestamp time, double price, timestamp known) {
    faults_.count_tick();
    if (!plain_) [[unlikely]] {
      push_any(leg, time, price, known);
      return;
    }
    known_ = std::max(known_, known);
    sampler_.push(time, price, [this](const price_sample& sample) { take(sample, sample.time); });
    if (schedule_.is_overdue(time)) [[unlikely]]
      make_due_solve();
  }
  /// Takes the `later` ticks that follow one in its step, given the last of them. Each counts as a task.
  void push_rest_of_step(std::int32_t later, timestamp time, double price) noexcept {
    tasks_ += later;
    if (tasks_ <= 0) return;
    faults_.count_ticks(static_cast<std::uint64_t>(std::min<std::int64_t>(later, tasks_)));
    known_ = std::max(known_, time);
    sampler_.replace(time, price);
  }
  void push_close(std::size_t leg, std::chrono::sys_days date, double price, timestamp known);
  void see_benchmark(timestamp time, double index) noexcept { link_->see_benchmark(time, index); }
  /// No tick of this leg up to `time` will come any more.
  void close_until(std::size_t leg, timestamp time);
  /// Forgets the open samples, so that earlier times may follow; the next sample follows a break.
  void rewind(timestamp time);
  void mark_gap() noexcept { gap_pending_ = true; }
  void count_lost(std::uint32_t ticks) noexcept { faults_.count_lost(ticks); }

  /// Restates all that it has of a leg in the prices that hold from `time` on.
  void adjust(std::size_t leg, timestamp time, const linear_map& change);
  /// No increment spans `time`.
  void break_at(timestamp time) noexcept { break_at_ = time; }
  /// The leg's price at `time` may be the first after a split.
  void suspect_split(std::uint32_t leg, timestamp time, timestamp known, std::chrono::sys_days date, double ratio);
  /// That move was a split of this ratio, or real if it is 1.
  void confirm_split(std::uint32_t leg, timestamp time, double ratio);

  /// From now on no solve falls due: only the closing one is left.
  void begin_closing() noexcept { closing_ = true; }
  void finish();
  /// Its sink hears nothing until `restate`.
  void keep_silent() noexcept;
  void restate();
  void describe();
  /// Turns its alerts off, and tells its sink that it is going.
  void retire();

  enum class extent : std::uint8_t { whole, without_window };
  [[nodiscard]] series_snapshot save(extent how_much);
  /// Saves it before it retires. The alerts that its `successor` has too, if there is one, stay on.
  [[nodiscard]] series_snapshot hand_over(const series_settings* successor);
  /// For a new series with the same recipe of samples. Each stage whose settings are the same goes on exactly, and the
  /// others learn from the samples.
  void load(const series_snapshot& saved);
  /// Puts samples of the same recipe before its own, as far as its window has room.
  void lengthen(const stored_series& older);

private:
  /// Samples close after their ticks, so each has its own place in the calendar.
  struct trading_hours {
    session_filter ticks;
    session_filter samples;
    session_filter marks;
  };

  /// All samples so far, for a series whose window has no end.
  struct kept_samples {
    std::vector<double> values;  // sample by sample
    std::vector<sample_marks> marks;
  };

  [[nodiscard]] static sample_times empty_times(const series_settings& settings);
  /// Makes the stages after the transform, but for the alerts.
  void make_stages();
  void leave_out_unread(fit_set& fits);
  void push_any(std::size_t leg, timestamp time, double price, timestamp known);
  void take_sessions();
  /// The sample has the prices up to `until`.
  void take(const price_sample& prices, timestamp until);
  void take_in_hours(const price_sample& prices, sample_marks marks, volatility_stage::sequel after);
  /// A hedged spread keeps its legs even while it has no `sample` of its holding.
  void keep(std::span<const double> sample, sample_marks marks);
  void keep_legs(sample_marks marks);
  void keep_for_the_end(kept_samples& kept, std::span<const double> sample, sample_marks marks) const;
  void make_due_solve();
  /// Does what alerts, marks and later solves need of a solve that the sink does not want.
  void solve_unwanted(fit_set& fits, bool is_refit);
  void solve(fit_set& fits, flag_set extra, bool is_refit = true, std::uint32_t chosen = UINT32_MAX);
  void make_mark(timestamp time);
  /// Restates all that the transform and later stages have of a leg.
  void restate_leg(std::size_t leg, const linear_map& change);
  /// Changes the samples in [first, end).
  void restate_samples(std::size_t coordinate, const linear_map& change, std::uint64_t first, std::uint64_t end);
  void update_fault_alerts();
  [[nodiscard]] series_forecasts forecasts() const noexcept {
    return volatility_ ? volatility_->for_fits() : series_forecasts{};
  }
  [[nodiscard]] solve_result result_of(fit_set& fits) const noexcept;
  [[nodiscard]] alert_watch::occasion now() const noexcept { return {info_->name, known_, sink_}; }

  [[nodiscard]] stored_series store();
  void exchange_sampler(state_archive& archive);
  void exchange_window(state_archive& archive);
  /// Fills empty stages from stored samples. A hedge that it `keeps` is loaded afterwards.
  void refill(const stored_series& stored, bool keeps_hedge);
  void push_stored(const stored_series& stored, fit_set& fits);
  void hedge_afresh(const stored_series& stored);
  [[nodiscard]] std::size_t timed_track_width() const noexcept;
  /// The next sample comes from a sampler that knows nothing of those up to `newest`.
  void open_seam(timestamp newest) noexcept;
  /// False if the sample is to be left out.
  [[nodiscard]] bool crosses_seam(timestamp time, sample_marks& marks) noexcept;

  price_sampler sampler_;
  bool plain_ = true;
  bool needs_positive_;
  bool keeps_legs_ = false;  // for a `plain_spread`
  bool gap_pending_ = false;
  bool closing_ = false;
  bool at_seam_ = false;
  std::int64_t tasks_ = 0;
  timestamp known_ = timestamp::min();
  timestamp break_at_ = timestamp::max();
  std::unique_ptr<trading_hours> hours_;
  std::shared_ptr<const series_info> info_;
  const series_settings* settings_;
  solve_schedule schedule_;
  data_faults faults_;
  // Either of these two takes the sampler's place.
  std::unique_ptr<leg_aligner> aligner_;
  std::unique_ptr<session_sampler> sessions_;
  std::unique_ptr<mark_clock> marks_;
  estimate_sink* sink_;
  estimate_sink* silenced_sink_ = nullptr;
  std::unique_ptr<estimate_sink> owned_sink_;
  sample_transform transform_;
  sample_times times_;
  std::unique_ptr<volatility_stage> volatility_;
  benchmark_link* link_ = nullptr;  // that stage's, if it has one
  std::optional<fit_set> fits_;     // empty if the window is all samples, which are then kept below
  refit_schedule refits_;
  alert_watch alerts_;
  kept_samples all_;
  kept_samples all_legs_;
  bool any_step_ = false;
  std::uint64_t solves_ = 0;
  std::uint64_t adjustments_ = 0;
  double last_level_ = 0;
  timestamp as_of_;
  timestamp solved_as_of_;
  timestamp told_as_of_ = timestamp::min();  // of the last solve that the sink took
};

}  // namespace tickfit
