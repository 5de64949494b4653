#pragma once
#include "tickfit/core/state_archive.hpp"
#include "tickfit/window/sample_ring.hpp"

#include <algorithm>
#include <span>

namespace tickfit {

/// An estimator with a ring of its own, for use without the engine:
///
///     windowed<ou_estimator> ou({.window = 3600});
///     ou.push(price);
///     const ou_estimate estimate = ou.solve();
///
/// An estimator reads a `sample_ring` through three calls. `advance` catches up with it, and is due at
/// every multiple of `block_size` samples and before a read; `rebuild` starts afresh on the whole
/// window; `solve` changes no later answer. Allocates only on construction. Not thread-safe, even in its const calls.
template <class Estimator> class windowed {
public:
  /// `rest` are the estimator's own options. Throws std::invalid_argument if any is out of range.
  template <class... Rest>
  explicit windowed(const window_options& options, const Rest&... rest)
      : ring_(checked(options, shortest_window(options)).window, options.dimension), dimension_(options.dimension),
        estimator_(options, rest...) {}

  /// Returns false, and takes nothing, if the value is not `usable`.
  bool push(double value, sample_marks marks = {}) noexcept { return push({&value, 1}, marks); }

  /// Likewise, and if the sample does not have a value for each coordinate.
  bool push(std::span<const double> sample, sample_marks marks = {}) noexcept {
    if (sample.size() != dimension_ || !std::ranges::all_of(sample, usable)) return false;
    ring_.push(sample, marks);
    if (ring_.head() % block_size == 0) estimator_.advance(ring_);
    return true;
  }

  /// The same as pushing each value, but faster. This and `assign` are for one dimension.
  void append(std::span<const double> values) noexcept {
    while (!values.empty()) {
      const std::size_t count = std::min(values.size(), block_size - ring_.head() % block_size);
      ring_.append(values.first(count));
      if (ring_.head() % block_size == 0) estimator_.advance(ring_);
      values = values.subspan(count);
    }
  }

  /// Replaces the samples and starts from scratch, on a grid chosen for exactly these.
  void assign(std::span<const double> values) noexcept {
    ring_.clear();
    ring_.append(values);
    estimator_.rebuild(ring_);
  }

  [[nodiscard]] auto solve() noexcept(noexcept(std::declval<Estimator&>().solve(std::declval<const sample_ring&>()))) {
    return estimator().solve(ring_);
  }

  /// The estimator, up to date, for its curves; they take `ring()` as their argument.
  [[nodiscard]] const Estimator& estimator() noexcept {
    estimator_.advance(ring_);
    return estimator_;
  }

  [[nodiscard]] const sample_ring& ring() const noexcept { return ring_; }

  /// Saves the samples and the estimator, or loads them into one that was made with the same options.
  void exchange_state(state_archive& archive) { archive(ring_, estimator_); }

private:
  static std::size_t shortest_window(const window_options& options) noexcept {
    if constexpr (requires { Estimator::shortest_window(options); }) return Estimator::shortest_window(options);
    return min_samples;
  }

  sample_ring ring_;
  std::size_t dimension_;
  Estimator estimator_;
};

}  // namespace tickfit
