#include "tickfit/scoring/ratio_of_sums.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tickfit {
namespace {

void join_slots(std::array<double, batch_errors::slots>& sums) noexcept {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = 2 * i < sums.size() ? sums[2 * i] + sums[2 * i + 1] : 0;
}

double batches_in(const batch_errors& of) noexcept {
  return static_cast<double>(std::ranges::count_if(of.counts, [](double count) { return count > 0; }));
}

}  // namespace

void batch_errors::join_neighbours() noexcept {
  join_slots(errors);
  join_slots(counts);
  ++slot_bits;
}

void batch_errors::add(batch_errors other, double factor) noexcept {
  while (slot_bits < other.slot_bits) join_neighbours();
  while (other.slot_bits < slot_bits) other.join_neighbours();
  for (std::size_t i = 0; i < slots; ++i) {
    errors[i] += factor * other.errors[i];
    counts[i] += other.counts[i];
  }
}

double batch_errors::variance() const noexcept {
  constexpr double most_batches = 16;
  batch_errors batches = *this;
  if (batches_in(batches) > most_batches) batches.join_neighbours();
  const double freedom = batches_in(batches) - 1;
  if (freedom < 1) return NAN;
  const double count = std::reduce(counts.begin(), counts.end());
  double squares = 0;
  // A batch pulls the score towards itself, which hides that share of its error.
  for (std::size_t i = 0; i < slots; ++i) squares += std::pow(batches.errors[i], 2) / (1 - batches.counts[i] / count);
  const double student_over_normal = 1 + (1.2 + (1.4 + 2.9 / freedom) / freedom) / freedom;
  return squares * student_over_normal * student_over_normal;
}

void ratio_of_sums::add(std::uint64_t elapsed, double above, double below) noexcept {
  for (; elapsed >> slot_bits_ >= batch_errors::slots; ++slot_bits_) {
    for (by_slot* const sums : {&above_, &below_, &counts_}) join_slots(*sums);
  }
  const std::size_t slot = elapsed >> slot_bits_;
  above_[slot] += above;
  below_[slot] += below;
  ++counts_[slot];
}

double ratio_of_sums::total(const by_slot& sums) noexcept {
  return std::reduce(sums.begin(), sums.end());
}

bool ratio_of_sums::known() const noexcept {
  constexpr std::uint64_t fewest_pairs = 8;
  return count() >= fewest_pairs && total(below_) > 0 && std::isfinite(ratio());
}

batch_errors ratio_of_sums::errors() const noexcept {
  const double whole = ratio();
  const double below = total(below_);
  batch_errors made{.counts = counts_, .slot_bits = slot_bits_};
  for (std::size_t i = 0; i < batch_errors::slots; ++i) made.errors[i] = (above_[i] - whole * below_[i]) / below;
  return made;
}

}  // namespace tickfit
