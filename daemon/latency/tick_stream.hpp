#pragma once
#include "adapters/input/file_set.hpp"
#include "tickfit/engine/settings.hpp"

#include <functional>
#include <random>

namespace tickfit {

/// Ticks without end. Their times rise strictly, so the time of an estimate names the tick that caused it.
class tick_stream {
public:
  virtual ~tick_stream() = default;

  [[nodiscard]] const std::vector<std::string>& symbols() const noexcept { return symbols_; }
  [[nodiscard]] std::vector<tick> take(std::size_t count);
  /// Moves the stream on by whole weeks, which keeps its place in trading hours, until it is well past `time`.
  void skip_past(timestamp time);

  /// Hands out blocks until every series of `settings` has had a window of samples. False if it gave up at
  /// `most_fill_ticks`.
  bool fill_windows(const engine_settings& settings, const std::function<void(std::span<const tick>)>& send);
  static constexpr std::size_t most_fill_ticks = 50'000'000;

protected:
  /// Its `time` may be anything; `wait` is set to how long after the last tick it comes.
  virtual tick next(duration& wait) = 0;
  /// One tick a symbol in each `step` will do, until this is called with zero.
  virtual void thin_out(duration /*step*/) {}

  std::vector<std::string> symbols_;
  timestamp now_ = std::chrono::sys_days{std::chrono::year{2026} / 1 / 1};
};

/// Independent Ornstein-Uhlenbeck prices, the symbols in turn.
class simulated_stream final : public tick_stream {
public:
  /// `spacing` is the event time between two ticks of one symbol.
  simulated_stream(std::vector<std::string> symbols, duration spacing);

private:
  tick next(duration& wait) override;
  void thin_out(duration step) override;

  duration spacing_;
  duration wait_{};
  double decay_ = 0;
  double noise_ = 0;
  std::vector<double> deviations_;
  symbol_id turn_ = 0;
  std::mt19937_64 random_{std::seed_seq::result_type{1}};  // NOLINT(cert-msc32-c,cert-msc51-cpp): a repeatable load
  std::normal_distribution<double> normal_;
};

/// The first ticks of some files, over and over. Ticks that share a time are moved a nanosecond apart.
class recorded_stream final : public tick_stream {
public:
  /// Throws data_error if there are no ticks.
  explicit recorded_stream(file_set& files);
  static constexpr std::size_t most_ticks = 10'000'000;

private:
  tick next(duration& wait) override;

  std::vector<tick> ticks_;
  duration wait_between_laps_{};
  std::size_t place_ = 0;
};

/// `usual`, unless this many ticks of a symbol would then span no solve: then enough for three, up to one step.
[[nodiscard]] duration spacing_for_solves(const engine_settings& settings, std::span<const std::string> symbols,
                                          double ticks_each, duration usual);

/// The symbols that `settings` names in full, then SIM1, SIM2, ... up to `count`, less those that no series uses.
[[nodiscard]] std::vector<std::string> symbols_to_simulate(const engine_settings& settings, std::size_t count);

}  // namespace tickfit
