#include "tickfit/scoring/ratio_of_sums.hpp"

#include <cmath>

namespace tickfit {

void ratio_of_sums::add(double above, double below) noexcept {
  if (count_ >> batch_bits_ == batches_.size()) {
    const auto halves = batches_;
    batches_ = {};
    for (std::size_t i = 0; i < halves.size(); ++i) {
      batches_[i / 2].above += halves[i].above;
      batches_[i / 2].below += halves[i].below;
    }
    ++batch_bits_;
  }
  sums& batch = batches_[count_++ >> batch_bits_];
  batch.above += above;
  batch.below += below;
}

ratio_of_sums::sums ratio_of_sums::total() const noexcept {
  sums all;
  for (const sums& batch : batches_) all = {all.above + batch.above, all.below + batch.below};
  return all;
}

bool ratio_of_sums::known() const noexcept {
  return count_ >= batches_.size() / 2 && total().below > 0 && std::isfinite(variance());
}

double ratio_of_sums::variance() const noexcept {
  const auto [above, below] = total();
  double squares = 0;
  for (const sums& batch : batches_) squares += std::pow((batch.above - above / below * batch.below) / below, 2);
  const auto used = static_cast<double>(((count_ - 1) >> batch_bits_) + 1);
  // Student's law on so few batches is wider than the normal by about this.
  const double few_batches = std::pow(1 + 1.4 / (used - 1), 2);
  return squares * used / (used - 1) * few_batches;
}

}  // namespace tickfit
