#pragma once
#include "engine/price_sampler.hpp"
#include "tickfit/core/state_archive.hpp"

#include <optional>
#include <vector>

namespace tickfit {

/// Samples several symbols on one clock, each leg at its last price at or before t. Sample t closes
/// once every leg has passed t or gone stale, so the legs may arrive up to `max_gap` steps apart with
/// no change to the result. With no clock, each distinct time is a step.
class leg_aligner {
public:
  /// A leg's price is used for `max_age` steps after its own; after that there is no sample.
  leg_aligner(const series_settings& settings, std::size_t legs, std::size_t max_age);

  /// Each leg's ticks come in order of time. Calls `emit(price_sample)` for each sample closed.
  template <class Emit> void push(std::size_t leg, timestamp time, double price, Emit emit) {
    const std::int64_t key = step_ ? step_at_or_after(time, *step_) : time.time_since_epoch().count();
    legs_[leg].newest = key;
    if (bars_ && time == time_of(key)) legs_[leg].complete = key;
    newest_ = std::max(newest_, key);
    newest_time_ = std::max(newest_time_, time);
    record(leg, key, {time, price});
    while (const auto sample = close_next(false)) emit(*sample);
  }

  /// No tick of this leg up to `time` will come any more.
  template <class Emit> void close_until(std::size_t leg, timestamp time, Emit emit) {
    legs_[leg].complete = step_ ? step_at_or_after(time + duration{1}, *step_) - 1 : time.time_since_epoch().count();
    while (const auto sample = close_next(false)) emit(*sample);
  }
  /// Every sample before this time has been closed.
  [[nodiscard]] timestamp complete_until() const noexcept;
  /// Restates a leg's prices that are older than `before`.
  void adjust(std::size_t leg, const linear_map& change, timestamp before) noexcept;

  /// Closes the samples whose times the input has reached.
  template <class Emit> void finish(Emit emit) {
    while (const auto sample = close_next(true)) emit(*sample);
  }

  void clear() noexcept;

  void exchange_state(state_archive& archive) {
    archive(legs_, prices_, open_keys_, open_prices_, closed_, emitted_, newest_, newest_time_);
  }

private:
  static constexpr std::int64_t no_key = INT64_MIN;
  static constexpr std::int64_t no_price_age = INT64_MAX / 2;

  struct quote {
    timestamp time;
    double price;  // NaN if the leg did not tick
  };

  struct leg_state {
    std::int64_t newest = no_key;     // keys are step numbers on a clock, else times
    std::int64_t complete = no_key;   // it has no more ticks for the keys up to this
    std::int64_t age = no_price_age;  // of its entry in `prices_`, in steps
    timestamp price_time;
  };

  void record(std::size_t leg, std::int64_t key, quote latest) noexcept;
  [[nodiscard]] std::optional<price_sample> close_next(bool finishing) noexcept;
  [[nodiscard]] bool may_close(std::int64_t key) const noexcept;
  /// Moves `prices_` on to `key`, and says whether any leg ticked there.
  bool advance_to(std::int64_t key) noexcept;
  [[nodiscard]] std::int64_t oldest_age() const noexcept;
  [[nodiscard]] timestamp time_of(std::int64_t key) const noexcept {
    return timestamp{key * step_.value_or(duration{1})};
  }

  std::optional<duration> step_;
  bool bars_;
  std::int64_t max_gap_;
  std::int64_t max_age_;
  std::vector<leg_state> legs_;
  std::vector<double> prices_;  // as of `closed_`
  // The open steps that have ticks, in order, each with an entry for every leg.
  std::vector<std::int64_t> open_keys_;
  std::vector<quote> open_prices_;
  std::int64_t closed_ = no_key;
  std::int64_t emitted_ = no_key;
  std::int64_t newest_ = no_key;
  timestamp newest_time_ = timestamp::min();
};

}  // namespace tickfit
