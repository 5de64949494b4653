#pragma once
#include "engine/benchmark_link.hpp"
#include "numeric/prefetch.hpp"
#include "tickfit/engine/estimate.hpp"
#include "tickfit/volatility/step_scales.hpp"
#include "tickfit/volatility/volatility_alarm.hpp"

#include <memory>

namespace tickfit {

/// Feeds a series' one volatility forecaster, with its prices as they were before any transform and their places in the
/// market's calendar. It keeps what fits and alerts read of that.
class volatility_stage final : public step_scales {
public:
  /// How a price follows the one before.
  struct sequel {
    bool after_break : 1 = false;
    bool is_unrelated : 1 = false;  ///< as after a roll: the move is none of the market's
    bool may_be_split : 1 = false;
  };

  /// Null unless one of the series' fits or alerts reads the forecast. `series` must outlive it.
  [[nodiscard]] static std::unique_ptr<volatility_stage> for_series(const series_info& series);
  /// Throws std::invalid_argument if the horizon cannot be met.
  [[nodiscard]] static volatility_options options_of(const series_settings& settings, bool is_spread);

  explicit volatility_stage(const series_info& series);

  /// Asks for what `push` begins with to be brought into the cache.
  void prefetch() const noexcept { prefetch_each(settings_, forecaster_.rhythm(), asked_, steps_); }
  /// `price` is a symbol's, or a spread's level.
  void push(timestamp time, double price, sequel after);
  /// The last price has made a sample.
  void count_sample();

  /// Restates its prices.
  void adjust(const linear_map& of_level) noexcept;
  /// Follows a change to the samples in [first, end).
  void restate(const linear_map& of_samples, std::uint64_t first, std::uint64_t end) noexcept {
    multiply(std::abs(of_samples.scale), first, end);
  }
  /// The last move that might have been a split has turned out to be one, or not. If so, fits must be rebuilt.
  void settle_split(bool is_split);

  [[nodiscard]] outlook next() const noexcept override;
  [[nodiscard]] series_forecasts for_fits() const noexcept;
  [[nodiscard]] const volatility_forecaster& forecaster() const noexcept { return forecaster_; }
  [[nodiscard]] const volatility_alarm& alarm() const noexcept { return alarm_; }
  /// Null if the series has no benchmark.
  [[nodiscard]] benchmark_link* link() noexcept { return link_.get(); }
  /// How many prices it has taken.
  [[nodiscard]] std::uint64_t steps() const noexcept { return steps_; }

  /// All but the scales of the window's samples, ...
  void exchange_state(state_archive& archive);
  /// ... which are numbered as those are.
  void exchange_scales(state_archive& archive);

private:
  /// How things would stand if the last move that may be a split were one.
  struct split_case {
    volatility_forecaster forecaster;
    double last_scale = 0;
    std::vector<double> scales = {};  // since then
  };

  /// Also gives the scale of the step.
  volatility_forecaster::last_move push_into(volatility_forecaster& target, const market_sample& sample,
                                             double& scale) const noexcept;
  [[nodiscard]] market_sample in_calendar(timestamp time, double price);
  /// Before the sample that has this price.
  void suppose_split(double price);
  /// The one whose moves are in the unit of the samples.
  [[nodiscard]] const variance_mix& mix_of_samples(const volatility_forecaster& source) const noexcept {
    return settings_->transform == transform::level ? source.mix_of_changes() : source.mix();
  }

  const series_settings* settings_;
  bool keeps_scales_;
  volatility_forecaster forecaster_;
  volatility_alarm alarm_;
  std::unique_ptr<split_case> if_split_;
  std::unique_ptr<benchmark_link> link_;
  timestamp asked_ = timestamp::max();  // `day_` is that of all times from this to its close
  trading_day day_{};
  double last_scale_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t samples_ = 0;
};

}  // namespace tickfit
