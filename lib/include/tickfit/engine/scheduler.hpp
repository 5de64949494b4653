#pragma once

#include "tickfit/engine/estimate.hpp"

#include <functional>
#include <memory>

namespace tickfit {

class series;

/// Rare work that needs more than a task holds.
using series_errand = std::function<void(series&)>;

/// One step of one series' work, which may be done on another thread.
struct series_task {
  enum class action : std::uint8_t {
    tick,
    /// Ticks of one step: the first at `time`, then `date` more, of which the last is at `known` and has the `value`.
    tick_run,
    daily_close,
    benchmark,  ///< a price of the series' benchmark
    close_until,
    mark_gap,
    count_lost,
    rewind,
    rescale,  ///< multiplies a leg's past prices
    shift,    ///< adds to them
    break_at,
    suspect_split,
    confirm_split,
    // Those above follow from the events alone, and a series counts them.
    count_afresh,
    keep_silent,
    restate,
    describe,
    errand,
    begin_closing,
    finish,
    retire,   ///< ends its alerts, says that it is gone, and destroys it
    discard,  ///< destroys it in silence
  };
  series* target = nullptr;
  action what = action::tick;
  std::uint16_t leg = 0;
  std::int32_t date = 0;  ///< in days since 1970
  timestamp time = {};
  timestamp known = {};  ///< when the tick became known, which is later than its time if the gate held it
  double value = 0;      ///< a price, a ratio or a count

  /// The task owns the errand, whose address it keeps in the place of a time, so that all other tasks stay small.
  [[nodiscard]] static series_task of(series& target, series_errand errand);

  // Each task must be either run or abandoned, exactly once.
  void run() const;
  void abandon() const noexcept;
  /// Those of its series, on any thread, until that is destroyed.
  [[nodiscard]] const series_settings& settings() const noexcept;
};

/// Decides where an engine's series do their work. Series share nothing, so each may have a thread of its own.
/// A series' tasks must be run in order, and none after the engine is destroyed.
class series_scheduler {
public:
  /// The worker that stands for the engine's own thread. Its tasks are run at once, and never posted.
  static constexpr std::uint32_t at_once = UINT32_MAX;

  struct placement {
    std::uint32_t worker = at_once;
    std::unique_ptr<estimate_sink> sink;  ///< for this series alone, which owns it
  };

  virtual ~series_scheduler() = default;
  [[nodiscard]] virtual placement place(const series_info& made) = 0;
  virtual void post(std::uint32_t worker, const series_task& task) = 0;
  /// As `post`. It may return the task as it waits, which the engine is then free to change until its present call
  /// ends, or until it calls `finish_posted`.
  [[nodiscard]] virtual series_task* post_open(std::uint32_t worker, const series_task& task) {
    post(worker, task);
    return nullptr;
  }
  /// Returns when all tasks that were posted are done.
  virtual void finish_posted() = 0;

  /// The engine counts here the spans of ticks that it has begun, so that it knows which tasks are still open.
  std::uint64_t batch = 0;
};

}  // namespace tickfit
