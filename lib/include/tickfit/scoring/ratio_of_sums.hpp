#pragma once
#include <array>
#include <cstddef>
#include <cstdint>

namespace tickfit {

/// Σa / Σb over a stream of pairs, with a variance from 8 to 16 batches of neighbours, which allows for forecasts
/// that overlap or depend on each other. Constant memory.
class ratio_of_sums {
public:
  void add(double above, double below) noexcept;

  [[nodiscard]] std::uint64_t count() const noexcept { return count_; }
  /// Whether there are enough pairs, and Σb is positive.
  [[nodiscard]] bool known() const noexcept;
  [[nodiscard]] double ratio() const noexcept { return total().above / total().below; }
  [[nodiscard]] double variance() const noexcept;

private:
  struct sums {
    double above = 0;
    double below = 0;
  };

  [[nodiscard]] sums total() const noexcept;

  std::array<sums, 16> batches_{};
  std::uint64_t count_ = 0;
  unsigned batch_bits_ = 0;
};

}  // namespace tickfit
