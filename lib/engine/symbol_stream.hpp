#pragma once

#include "engine/series.hpp"
#include "engine/time_gate.hpp"
#include "tickfit/engine/split_watch.hpp"

namespace tickfit {

/// Where one series takes a symbol's ticks.
struct symbol_route {
  series* target;
  std::uint32_t worker;
  std::uint16_t leg = 0;
};

/// A split that has been announced.
struct announced_split {
  timestamp time;  ///< as in its tick
  double ratio;
};

/// One symbol's way from its ticks to the series that use it: the gate, then splits and rolls. It works on the engine's
/// thread.
class symbol_stream final : private gate_output {
public:
  /// Its ticks are judged by the settings of `clock`. The counts and any scheduler must outlive it.
  symbol_stream(std::shared_ptr<const series_settings> clock, tick_counts& counts, series_scheduler* scheduler);

  /// For a price or a daily close whose time and value are in range.
  [[gnu::always_inline]] void push(const tick& next) {
    if (!plain_ || next.kind != tick_kind::price || next.after_roll || !gate_.admits(next.time, next.price))
        [[unlikely]] {
      push_any(next);
    } else if (run_step_ == duration::zero()) {
      deliver({next.time, next.price}, next.time);
    } else if (next.time <= run_end_ && run_batch_ == scheduler_->batch && is_ordinary(next)) {
      extend_run(next);
    } else {
      begin_run(next);
    }
  }
  // These two ask for what an ordinary tick reads to be brought into the cache. The second reads what the first brings.
  void prefetch_own() const noexcept { prefetch_each(plain_, watch_, routes_, pending_, gate_); }
  void prefetch_further() const noexcept {
    gate_.prefetch_fingerprint();
    __builtin_prefetch(routes_.data());
    if (first_target_ != nullptr) first_target_->prefetch_for_tick();
  }
  /// Its time has reached `time`: held ticks up to then are passed on, and a trading day that ends then is closed.
  void reach(timestamp time);
  void announce(announced_split split);
  /// Passes on the ticks that it holds, but for a far leap: that would only add to the closing estimate.
  void release_near();
  void finish();
  void expect_copies() noexcept { gate_.expect_copies(); }
  /// Takes over what the other knows of the symbol's past.
  void carry_on_from(const symbol_stream& other);
  /// The same from the saved state of one, whose settings may have differed.
  void carry_on_from(std::string_view state);
  void exchange_state(state_archive& archive);

  void tell(series_task::action what, timestamp time = {}, double value = 0);
  void lose(std::uint32_t ticks) override { tell(series_task::action::count_lost, {}, ticks); }
  [[nodiscard]] symbol_clock clock();

  void add_route(const symbol_route& to);
  /// A series whose benchmark it is.
  void add_follower(const symbol_route& to);
  void remove_follower(const series* gone);
  /// Another leg of one of its series, whose ticks confirm the time of one that this holds. It must outlive this.
  void add_partner(symbol_stream& partner);
  [[nodiscard]] std::span<const symbol_route> routes() const noexcept { return routes_; }
  /// The splits that have not taken effect yet.
  [[nodiscard]] std::span<const announced_split> pending_splits() const noexcept { return pending_; }

private:
  struct past_split {
    timestamp time;  // of the first price after it
    std::chrono::sys_days date;
    double ratio;
    bool is_daily;
    bool is_suspect;
  };

  // A sample needs only the first and the last tick of its step. So while the task of the first waits for its worker,
  // the later ones are folded into it, and one task crosses to that thread for each step.
  [[nodiscard]] bool is_ordinary(const tick& next) {
    return next.price > 0 && (!run_has_hours_ || routes_.front().target->is_open(next.time));
  }
  void begin_run(const tick& next);
  void extend_run(const tick& next) noexcept {
    watch_.pass(next.time, next.price);
    ++used_;
    run_->what = series_task::action::tick_run;
    ++run_->date;
    run_->known = next.time;
    run_->value = next.price;
  }
  void end_run() noexcept { run_end_ = timestamp::min(); }
  void allow_runs() noexcept;

  void push_any(const tick& next);
  /// Makes it the close of a day.
  void mark_as_close(gated_tick& next, std::chrono::sys_days date) const;
  [[nodiscard]] std::optional<std::chrono::sys_days> date_of_unmarked_close(const tick& next) const;
  void pass(const gated_tick& next, timestamp known) override { deliver(next, known); }
  void rewind(timestamp time) override;
  [[gnu::always_inline]] void deliver(const gated_tick& next, timestamp known) {
    if (next.after_roll || !pending_.empty()) [[unlikely]] {
      if (!adjust_before(next)) return;
    }
    if (const double ratio = watch_.see(next.time, next.price); ratio != 1) [[unlikely]]
      suspect(next, ratio);
    if (!followers_.empty()) [[unlikely]]
      tell_followers(next);
    std::uint64_t* skipped = nullptr;  // A tick counts once, however many series skip it.
    for (const symbol_route& to : routes_) {
      if (next.price <= 0 && to.target->takes_logarithms()) [[unlikely]] {
        skipped = &counts_->nonpositive;
        send(to, {.what = series_task::action::count_lost, .value = 1});
        continue;
      }
      ++used_;
      // A tick outside hours still closes the session's last samples; those that it would make are dropped.
      if (!next.is_daily && !to.target->is_open(next.time)) skipped = &counts_->closed;
      if (to.worker == series_scheduler::at_once && !next.is_daily) {
        if (to.target->counts_task()) to.target->push(to.leg, next.time, next.price, known);
      } else {
        const auto what = next.is_daily ? series_task::action::daily_close : series_task::action::tick;
        send(to, {.what = what, .date = next.date, .time = next.time, .known = known, .value = next.price});
      }
    }
    if (skipped != nullptr) ++*skipped;
  }
  /// The task is finished where it was made, since a copy would wait for the stores of its members.
  void send(const symbol_route& to, series_task&& task) {
    end_run();
    task.target = to.target;
    task.leg = to.leg;
    to.worker == series_scheduler::at_once ? task.run() : scheduler_->post(to.worker, task);
  }

  void tell_followers(const gated_tick& next);
  /// False if the tick is no new price, but only shows the gap between two contracts.
  [[nodiscard]] bool adjust_before(const gated_tick& next);
  [[nodiscard]] bool roll(const gated_tick& first);
  /// False while the split must wait for a later tick.
  [[nodiscard]] bool try_split(const announced_split& split, const gated_tick& next);
  [[nodiscard]] bool confirm_suspect(const announced_split& split);
  void suspect(const gated_tick& next, double ratio);
  void remember(const past_split& split);
  [[nodiscard]] timestamp start_of(const announced_split& split) const;
  [[nodiscard]] std::chrono::sys_days date_of(const gated_tick& next) const;
  [[nodiscard]] static timestamp sampled_time(const symbol_route& to, const gated_tick& next) noexcept;

  const series* first_target_ = nullptr;
  bool plain_ = true;  // it is no leg, and has no trading days to follow
  bool run_has_hours_ = false;
  std::uint64_t used_ = 0;  // only for `clock`, so it is no part of a saved state
  duration run_step_{};     // zero if its ticks are never folded
  timestamp run_end_ = timestamp::min();
  std::uint64_t run_batch_ = 0;
  series_task* run_ = nullptr;  // valid only in that batch
  split_watch watch_;
  std::vector<symbol_route> routes_;
  std::vector<symbol_route> followers_;
  std::vector<announced_split> pending_;  // in order of time
  tick_counts* counts_;
  series_scheduler* scheduler_;
  time_gate gate_;

  std::shared_ptr<const series_settings> clock_;
  const series_settings* day_clock_ = nullptr;  // of the first series that ends its days
  std::vector<symbol_stream*> partners_;
  std::vector<past_split> past_;
  double shares_ = 1;  // that one share has become by its splits, suspected ones too, and by its rolls
  std::optional<timestamp> unshown_since_;  // the first pending split is due, but no price has shown it
  trading_day day_{{}, {}, timestamp::min(), timestamp::min()};
  timestamp closed_until_ = timestamp::min();
  // The last two ticks as they were stamped, to tell daily bars that do not say so.
  timestamp last_stamp_ = earliest_time;
  bool last_was_alone_ = false;
  bool looks_daily_ = false;
};

}  // namespace tickfit
