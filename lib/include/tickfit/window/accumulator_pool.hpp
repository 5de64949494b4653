#pragma once
#include "tickfit/core/state_archive.hpp"
#include "tickfit/window/sample_ring.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace tickfit {

/// The accumulators that several estimators of one ring need, one of each type. An accumulator is made from
/// `window_options`, and has the `advance` and `rebuild` that `windowed` describes. Whoever advances or rebuilds
/// the estimators must do the same to their pool first.
class accumulator_pool {
public:
  /// Makes the accumulator on the first call. It stays in place until the pool is destroyed.
  template <class Accumulator> [[nodiscard]] const Accumulator& get(const window_options& options) {
    for (const auto& each : entries_) {
      if (const auto* found = dynamic_cast<const entry_of<Accumulator>*>(each.get())) return found->held;
    }
    entries_.push_back(std::make_unique<entry_of<Accumulator>>(options));
    return static_cast<const entry_of<Accumulator>&>(*entries_.back()).held;
  }

  void advance(const sample_ring& ring) noexcept {
    for (const auto& each : entries_) each->advance(ring);
  }
  void rebuild(const sample_ring& ring) noexcept {
    for (const auto& each : entries_) each->rebuild(ring);
  }

  void exchange_state(state_archive& archive) { archive.fixed(std::span{entries_}); }

private:
  struct entry {
    virtual ~entry() = default;
    virtual void advance(const sample_ring& ring) noexcept = 0;
    virtual void rebuild(const sample_ring& ring) noexcept = 0;
    virtual void exchange_state(state_archive& archive) = 0;
  };

  template <class Accumulator> struct entry_of final : entry {
    explicit entry_of(const window_options& options) : held(options) {}
    void advance(const sample_ring& ring) noexcept override { held.advance(ring); }
    void rebuild(const sample_ring& ring) noexcept override { held.rebuild(ring); }
    void exchange_state(state_archive& archive) override { archive(held); }
    Accumulator held;
  };

  std::vector<std::unique_ptr<entry>> entries_;
};

/// An estimator's accumulator: that of a pool, which must outlive it, or its own if the pool is null.
template <class Accumulator> class poolable {
public:
  poolable(const window_options& options, accumulator_pool* pool)
      : pooled_(pool != nullptr ? &pool->get<Accumulator>(options) : nullptr) {
    if (pool == nullptr) own_.emplace(options);
  }

  void advance(const sample_ring& ring) noexcept {
    if (own_) own_->advance(ring);
  }
  void rebuild(const sample_ring& ring) noexcept {
    if (own_) own_->rebuild(ring);
  }

  [[nodiscard]] const Accumulator& operator*() const noexcept { return own_ ? *own_ : *pooled_; }
  [[nodiscard]] const Accumulator* operator->() const noexcept { return &**this; }

  void exchange_state(state_archive& archive) { archive(own_); }

private:
  const Accumulator* pooled_;
  std::optional<Accumulator> own_;
};

}  // namespace tickfit
