#pragma once
#include "adapters/backtest/series_share.hpp"
#include "adapters/input/engine_feeder.hpp"

namespace tickfit {

/// One backtest: an engine, or one for each restart of a daemon, and what the closing summary says of it.
class engine_run final : private estimate_sink {
public:
  /// Each of the sinks gets every estimate and alert, and must outlive it; so must a share.
  engine_run(const engine_settings& settings, std::vector<estimate_sink*> sinks, series_share* share = nullptr);

  void feed(const input_event& event);
  /// Each series gives its closing estimate.
  void finish() { current_->estimator.finish(); }

  [[nodiscard]] tick_counts counts() const noexcept;
  [[nodiscard]] std::size_t series_count() const noexcept { return current_->estimator.series_count(); }
  [[nodiscard]] std::uint64_t estimates() const noexcept { return estimates_; }
  /// How many turned on.
  [[nodiscard]] std::uint64_t alerts() const noexcept { return alerts_; }
  /// What the user should know of the result, in lines.
  [[nodiscard]] std::vector<std::string> advice() const;

private:
  struct fed_engine {
    fed_engine(const engine_settings& settings, estimate_sink& sink, series_lanes* lanes)
        : estimator(settings, sink, lanes) {}
    engine estimator;
    engine_feeder feeder{estimator};
  };

  void take(const solve_result& solve) override;
  void alerted(const alert& change) override;
  [[nodiscard]] bool wants(std::uint64_t /*seq*/) override { return !silent_; }
  void retired(std::string_view series, std::size_t index) override;

  std::vector<estimate_sink*> sinks_;
  series_share* share_;
  std::unique_ptr<fed_engine> current_;
  bool silent_ = false;
  tick_counts uncounted_;  // the current engine's warm-up, less the counts of those before it
  std::uint64_t estimates_ = 0;
  std::uint64_t alerts_ = 0;
  std::vector<std::string> too_fine_;
  std::vector<std::pair<std::string, std::string>> absent_legs_;  // and their series
};

}  // namespace tickfit
