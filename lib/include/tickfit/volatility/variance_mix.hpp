#pragma once
#include <algorithm>
#include <array>
#include <cstddef>

namespace tickfit {

/// Moving averages with memories of 4, 16, ..., 16,384 steps. Until one has had that many, it is the plain mean.
class moving_averages {
public:
  static constexpr std::size_t size = 8;
  using values = std::array<double, size>;
  /// The first has no weight: it only fills a vector register.
  static constexpr values memories{1, 4, 16, 64, 256, 1024, 4096, 16384};

  /// Weights that fall as the memory to the power of -0.15, and add up to 1.
  [[nodiscard]] static const values& prior() noexcept;

  void push(double value) noexcept {
    ++count_;
    revise(value);
  }
  /// Moves towards the value as a step would, without counting one.
  void revise(double value) noexcept {
    const values parts = shares();
    for (std::size_t k = 0; k < size; ++k) means_[k] += (value - means_[k]) * parts[k];
  }
  /// Lowers the newest value by `excess`.
  void take_back(double excess) noexcept {
    const values parts = shares();
    for (std::size_t k = 0; k < size; ++k) means_[k] -= excess * parts[k];
  }
  void set_all(double mean) noexcept { means_.fill(mean); }
  void scale(double factor) noexcept {
    for (double& mean : means_) mean *= factor;
  }

  [[nodiscard]] const values& means() const noexcept { return means_; }
  [[nodiscard]] double mixed(const values& weights) const noexcept;
  [[nodiscard]] double count() const noexcept { return count_; }

private:
  [[nodiscard]] values shares() const noexcept {
    const double least = count_ < memories.back() ? 1 / count_ : 0;
    values parts;
    for (std::size_t k = 0; k < size; ++k) parts[k] = std::max(least, 1 / memories[k]);
    return parts;
  }

  values means_{};
  double count_ = 0;
};

/// Forecasts the variance of a step from moving averages of squared steps, whose weights it learns as it goes, times a
/// term for leverage, whose sign it learns too. A bad print moves it for one step. O(1) a step; docs/volatility.md has
/// the recursion.
class variance_mix {
public:
  void push(double move) noexcept;
  /// As a `push` to each. A step is one long chain of operations, so two that take turns cost little more than one.
  static void push_both(variance_mix& first, double first_move, variance_mix& second, double second_move) noexcept;
  /// Counts the square of a night's move, divided by a night's worth in steps.
  void push_night(double square) noexcept;
  /// Multiplies every past move.
  void rescale(double factor) noexcept;

  /// The mean variance of a step over the next `steps`.
  [[nodiscard]] double level(double steps) const noexcept;
  [[nodiscard]] double next() const noexcept { return next_; }
  /// Whether it has seen enough to judge a move by.
  [[nodiscard]] bool is_ready() const noexcept {
    constexpr double fewest_steps = 20;
    return squares_.count() > fewest_steps && next_ > 0;
  }
  [[nodiscard]] double steps() const noexcept { return squares_.count(); }

private:
  /// The first squares, which came before there was anything to cap them by.
  struct opening {
    double moves = 0;
    double largest = 0;
    double second = 0;
    double rest = 0;
    bool is_judged = false;
  };

  void judge_opening(double square) noexcept;
  // The stages of a step, in order.
  struct step;
  [[nodiscard]] step begin_step(double move) noexcept;
  void learn_leverage(step& made) noexcept;
  void learn_weights(const step& made) noexcept;
  void count_step(const step& made) noexcept;

  [[nodiscard]] double leverage_factor() const noexcept;
  void update_next(double factor) noexcept;

  moving_averages squares_;
  moving_averages::values weights_ = moving_averages::prior();
  opening opening_;
  double next_ = 0;
  double trend_ = 0;     // of recent scaled moves
  double leverage_ = 0;  // what a unit of trend adds to the log variance
  double error_variance_ = 4;
  double moving_share_ = 1;  // of steps that are not zero
  double spike_ = 0;         // the last move, if it may be a bad print
  double excess_ = 0;        // what that added
};

}  // namespace tickfit
