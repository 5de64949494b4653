#pragma once
#include "tickfit/engine/estimate.hpp"

namespace tickfit {

class series;

/// One step of one series' work, which may be done on another thread.
struct series_task {
  enum class action : std::uint8_t { tick, mark_gap, rewind, restate, describe, begin_closing, finish, retire };

  series* target = nullptr;
  action what = action::tick;
  std::uint32_t leg = 0;
  timestamp time = {};
  timestamp known = {};  ///< when the tick became known, which is later than its time if the gate held it
  double price = 0;

  /// Each task must be run exactly once; `retire` destroys the series.
  void run(estimate_sink& sink) const;
};

/// Where an engine's series do their work. Series share nothing, so each lane may be a thread with a sink
/// of its own. A lane runs its tasks in order, and all of them before the engine is destroyed.
class series_lanes {
public:
  /// The engine's own thread and sink.
  static constexpr std::uint32_t at_once = UINT32_MAX;

  virtual ~series_lanes() = default;
  /// For a new series; it is `slow` if one of its fits is.
  [[nodiscard]] virtual std::uint32_t choose(bool slow) = 0;
  virtual void post(std::uint32_t to, const series_task& task) = 0;
};

}  // namespace tickfit
