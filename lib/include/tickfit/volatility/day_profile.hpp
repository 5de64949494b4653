#pragma once
#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

namespace tickfit {

class state_archive;

/// How the size of a step varies with the time of day, learnt from whole past days. It is trusted only as far as it has
/// foretold the days since. Allocates only on construction.
class day_profile {
public:
  static constexpr std::size_t most_slots = 288;

  /// The slots fill 24 hours. With one, the factor stays 1.
  explicit day_profile(std::size_t slots) : slots_(slots) {}

  void add(std::size_t slot, double square) noexcept {
    constexpr double widest_ratio = 1e30;
    if (per_unit_ == 0 && square > std::numeric_limits<double>::min()) per_unit_ = 1 / square;
    slots_[slot].squares += static_cast<float>(std::min(square * per_unit_, widest_ratio));
    ++slots_[slot].count;
  }
  /// Learns from the squares that have been added since the last call.
  void end_day() noexcept;

  /// The size of a step in this slot, over that of the day's mean step.
  [[nodiscard]] double factor(std::size_t slot) const noexcept { return slots_[slot].factor; }
  /// Whether any past day has had a step in the slot.
  [[nodiscard]] bool knows(std::size_t slot) const noexcept { return slots_[slot].weight > 0; }
  [[nodiscard]] std::size_t size() const noexcept { return slots_.size(); }
  [[nodiscard]] std::size_t days() const noexcept { return days_; }

  void exchange_state(state_archive& archive);

private:
  struct slot_state {
    float squares = 0;  // these two are of today
    float count = 0;
    float sizes = 0;  // the fading sums of each day's relative size, and of its weight
    float weight = 0;
    float shape = 1;
    float factor = 1;
  };

  void take_in_day(double day_scale) noexcept;
  void smooth() noexcept;

  std::vector<slot_state> slots_;
  double per_unit_ = 0;   // today's squares are in units of its first, so that floats hold them
  double agreement_ = 0;  // of each day with the shape before it, and of that shape with itself
  double contrast_ = 0;
  std::size_t days_ = 0;
};

}  // namespace tickfit
