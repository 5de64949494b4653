#pragma once
#include "tickfit/volatility/scaled_law.hpp"
#include "tickfit/volatility/variance_mix.hpp"
#include "tickfit/window/sample_ring.hpp"

#include <optional>
#include <vector>

namespace tickfit {

class state_archive;

/// The deviation that was forecast for the step into each sample of a ring, in the samples' unit and to 0.2%. The
/// samples are numbered as the ring's are.
class step_scales {
public:
  /// What is forecast for the step to come.
  struct outlook {
    double scale = 0;
    const scaled_law* of_night = nullptr;  ///< the law of that step over `scale`, if it is a night
  };

  virtual ~step_scales() = default;

  [[nodiscard]] virtual outlook next() const noexcept = 0;
  /// Positive. It means nothing for a sample that the ring no longer has, or for one after a break.
  [[nodiscard]] double at(std::uint64_t index) const noexcept {
    const auto ratio = std::bit_cast<float>(std::uint32_t{codes_[index & (codes_.size() - 1)]} << dropped_bits);
    return std::max(double{ratio} * reference_, least_scale);
  }

protected:
  /// With no `window` it keeps all, and allocates as they come.
  explicit step_scales(std::optional<std::size_t> window);

  /// Indexes come in order.
  void keep(std::uint64_t index, double scale);
  /// Before all are kept afresh.
  void restart() noexcept { reference_ = 0; }
  /// Multiplies those in [first, end) that it still has.
  void multiply(double factor, std::uint64_t first, std::uint64_t end) noexcept;

  void exchange_state(state_archive& archive);

private:
  static constexpr unsigned dropped_bits = 15;

  [[nodiscard]] std::uint16_t code_of(double scale) const noexcept;

  std::vector<std::uint16_t> codes_;  // the leading bits of each scale over `reference_`, as a float
  double reference_ = 0;              // the first scale
  std::uint64_t end_ = 0;
  bool grows_;
};

/// Forecasts them from the ring's own steps, for samples that come with no times. `windowed` describes the calls.
class ring_scales final : public step_scales {
public:
  explicit ring_scales(std::size_t window) : step_scales(window) {}

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;

  [[nodiscard]] outlook next() const noexcept override { return {std::sqrt(mix_.next())}; }

  void exchange_state(state_archive& archive);

private:
  variance_mix mix_;
  std::uint64_t seen_ = 1;
};

}  // namespace tickfit
