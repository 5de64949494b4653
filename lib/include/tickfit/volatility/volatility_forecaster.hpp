#pragma once
#include "tickfit/core/outcome.hpp"
#include "tickfit/volatility/day_profile.hpp"
#include "tickfit/volatility/noise_share.hpp"
#include "tickfit/volatility/scaled_law.hpp"
#include "tickfit/volatility/session_variance.hpp"
#include "tickfit/volatility/trading_rhythm.hpp"
#include "tickfit/volatility/usual_move.hpp"
#include "tickfit/volatility/variance_mix.hpp"
#include "tickfit/window/sample_ring.hpp"

#include <string_view>

namespace tickfit {

class state_archive;

/// How far ahead a forecast reaches: a number of steps, or of trading days.
struct forecast_horizon {
  static constexpr double most_steps = 1e7;

  /// Reads a count of steps, or a length such as 30s, 5m, 1h or 10d, in which a day is a trading day. Empty text is
  /// one step. Throws std::invalid_argument on other text, and on hours or less where there is no such clock.
  [[nodiscard]] static forecast_horizon of(std::string_view text, std::optional<duration> step);

  [[nodiscard]] bool is_one_step() const noexcept { return count == 1 && !in_days; }

  double count = 1;
  bool in_days = false;
};

struct volatility_options {
  std::optional<duration> step = std::chrono::days{1};  ///< empty where the samples keep no clock
  bool is_price = true;    ///< so that moves are log returns, for as long as it stays above zero; else they are changes
  bool has_noise = false;  ///< the samples are ticks, which may bounce
  forecast_horizon horizon = {};
  double steps_per_year = 0;  ///< if it is not 0, the times are not asked
  bool forecasts = true;      ///< if not, it only follows what an alarm needs, at a third of the cost
};

/// Volatilities and quantiles are of log returns if `relative`, and else of changes.
struct volatility_estimate : outcome {
  parameter annual;  ///< the next trading day's volatility, its night included, over a year
  parameter next;    ///< over the horizon
  parameter q01, q05, q95, q99;
  parameter shortfall;  ///< the mean of the worst 2.5%
  parameter session_variance;
  parameter session_jumps;
  parameter relative;  ///< 1 or 0
};

/// Forecasts a series' volatility, with the time of day, the nights and quote noise. Its memory fades, and it has no
/// window. O(1) a sample, with a pause at each day's end; allocates only on construction. docs/volatility.md has the
/// method.
class volatility_forecaster {
public:
  static constexpr std::size_t fewest_samples = 60;

  /// What the last sample brought.
  struct last_move {
    trading_rhythm::passage passage = trading_rhythm::passage::pause;
    double move = 0;    ///< 0 after a pause
    double factor = 1;  ///< of its time of day

    [[nodiscard]] bool is_step() const noexcept {
      return passage == trading_rhythm::passage::step || passage == trading_rhythm::passage::new_day;
    }
  };

  explicit volatility_forecaster(const volatility_options& options);

  /// The price must be `usable`.
  last_move push(const market_sample& next) noexcept;
  /// Restates the last price for a split or a roll.
  void adjust(const linear_map& change) noexcept;

  [[nodiscard]] volatility_estimate solve() const noexcept;
  /// The variance of the next step, which may be a night; 0 while there is no forecast.
  [[nodiscard]] double next_variance() const noexcept;
  /// The mix that forecasts changes of the price. Unlike log returns, those stay the same if prices are shifted.
  [[nodiscard]] const variance_mix& mix_of_changes() const noexcept { return relative_ ? changes_ : mix_; }
  /// Of the time of day of the next step.
  [[nodiscard]] double next_factor() const noexcept;
  /// That of the move over so many steps.
  [[nodiscard]] double variance(double steps) const noexcept;

  /// Null unless the next step is a night.
  [[nodiscard]] const scaled_law* law_of_coming_night() const noexcept {
    return night_is_next() ? &of_nights_ : nullptr;
  }
  [[nodiscard]] const usual_move& moves() const noexcept { return usual_; }
  [[nodiscard]] const variance_mix& mix() const noexcept { return mix_; }
  [[nodiscard]] const volatility_options& options() const noexcept { return options_; }
  [[nodiscard]] bool is_noisy() const noexcept { return options_.has_noise && noise_.lasting() < 1; }
  [[nodiscard]] bool is_relative() const noexcept { return relative_; }
  [[nodiscard]] double last_price() const noexcept { return price_; }
  [[nodiscard]] const day_profile& profile() const noexcept { return profile_; }
  [[nodiscard]] const trading_rhythm& rhythm() const noexcept { return rhythm_; }

  void exchange_state(state_archive& archive);

private:
  static constexpr float night_doubt = 0.3F;

  /// What some steps hold: the sum of their squared factors, and the nights among them.
  struct exposure {
    double shape = 0;
    double nights = 0;
  };

  /// Moves that are being summed into one of the horizon's length, or of 64 steps if that is shorter.
  struct open_block {
    double level = 0;
    double move = 0;
    double shape = 0;
    double night_variance = 0;
    double steps = 0;
  };

  [[nodiscard]] double move_to(double price) noexcept;
  void take_step(last_move& made, double change) noexcept;
  void take_night(double move, double change) noexcept;
  void add_to_block(double move, double shape, double night_variance) noexcept;
  void end_day() noexcept;

  [[nodiscard]] std::size_t slot_at(duration time_of_day) const noexcept;
  [[nodiscard]] double steps_per_day() const noexcept;
  [[nodiscard]] double horizon_steps() const noexcept;
  [[nodiscard]] bool night_is_next() const noexcept;
  [[nodiscard]] double shape_of(duration time_of_day, double steps) const noexcept;
  [[nodiscard]] exposure exposure_of(double steps) const noexcept;
  [[nodiscard]] double night_variance() const noexcept;
  /// The steps' part of a variance, in which their quote noise counts once.
  [[nodiscard]] double without_noise(double shape, double steps) const noexcept;
  [[nodiscard]] parameter annual() const noexcept;

  volatility_options options_;
  duration slot_length_;
  trading_rhythm rhythm_;
  variance_mix mix_;
  variance_mix changes_;  // of a price, as long as `mix_` is of its log returns
  usual_move usual_;
  day_profile profile_;
  noise_share noise_;
  session_variance session_;
  scaled_law of_steps_;
  scaled_law of_nights_{night_doubt};
  scaled_law of_blocks_;
  open_block block_;
  double day_shape_ = 1;    // the mean squared factor of a session
  double night_worth_ = 0;  // a night's variance, in steps; 0 before the first
  double nights_ = 0;
  double price_ = 0;
  std::size_t samples_ = 0;
  bool relative_;
};

}  // namespace tickfit
