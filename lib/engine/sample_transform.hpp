#pragma once
#include "engine/spread_combiner.hpp"

#include <memory>
#include <vector>

namespace tickfit {

/// Turns the prices at each step into a sample: logarithms, then a spread's weights, then differences.
class sample_transform {
public:
  /// `legs` is null for one symbol, and otherwise must outlive this.
  sample_transform(const series_settings& settings, const composite_settings* legs);

  /// Empty where there is no sample, as where a difference would span a break; the break then moves to
  /// the next sample's `marks`.
  [[nodiscard]] std::span<const double> apply(std::span<const double> prices, sample_marks& marks) noexcept {
    return kind_ == transform::level && !spread_ ? prices : transformed(prices, marks);
  }

  /// After `apply` to the same prices: a symbol's price, or a spread's level. It needs ratios from before that call.
  [[nodiscard]] double level(std::span<const double> prices) const noexcept {
    return spread_ ? spread_level_ : prices.front();
  }

  /// After `apply`: the legs of a spread, before their weights.
  [[nodiscard]] std::span<const double> leg_levels() const noexcept {
    return takes_logarithm(kind_) ? logarithms_ : prices_;
  }
  /// The same for other prices. It spoils `leg_levels` until the next `apply`.
  [[nodiscard]] std::span<const double> preview_legs(std::span<const double> prices) noexcept;
  /// The sample that these prices would give now, for a series of one dimension. It changes nothing.
  [[nodiscard]] std::optional<double> preview(std::span<const double> prices) noexcept;

  struct restatement {
    linear_map of_level;
    linear_map of_samples;
  };

  /// Restates what it remembers of a leg, and returns how the past must change.
  [[nodiscard]] restatement adjust(std::size_t leg, const linear_map& of_price) noexcept;
  [[nodiscard]] linear_map level_change(const linear_map& of_price) const noexcept;
  // These two are for a split that is confirmed late, and not for spreads.
  [[nodiscard]] linear_map sample_change(const linear_map& of_price) const noexcept;
  /// For the sample that holds the move itself. Empty if that cannot be put right.
  [[nodiscard]] std::optional<linear_map> step_correction(const linear_map& of_price) const noexcept;

  [[nodiscard]] bool awaits_ratios() const noexcept { return spread_ && !spread_->has_weights(); }
  [[nodiscard]] hedge_ratios hedge() const noexcept { return spread_ ? spread_->hedge() : hedge_ratios{}; }
  [[nodiscard]] spread_facts facts() const noexcept {
    return {.gross_value = spread_ ? &spread_->gross_value() : nullptr};
  }

  /// The prices, or the levels of a spread, that samples of one dimension were made from, given the last. Absolute
  /// returns give a path with moves of the right sizes.
  [[nodiscard]] std::vector<double> levels_behind(std::span<const double> samples, double last_level) const;
  /// Empty unless it is a spread whose weights are given.
  [[nodiscard]] std::vector<double> given_weights() const {
    return spread_ ? spread_->given_weights() : std::vector<double>{};
  }
  void set_given_weights(std::span<const double> weights) {
    if (spread_) spread_->set_given_weights(weights);
  }
  void exchange_state(state_archive& archive);

private:
  [[nodiscard]] double difference(double level, double previous) const noexcept;
  std::span<const double> transformed(std::span<const double> prices, sample_marks& marks) noexcept;
  std::span<const double> differences(std::span<const double> levels, sample_marks& marks) noexcept;

  transform kind_;
  double dt_;
  std::unique_ptr<spread_combiner> spread_;
  std::vector<double> prices_;  // these two have a value for each leg
  std::vector<double> logarithms_;
  double spread_level_ = 0;
  std::vector<double> previous_;  // and these for each coordinate
  std::vector<double> changes_;
  bool started_ = false;
  bool break_pending_ = false;
};

}  // namespace tickfit
