#include "tickfit/engine/split_watch.hpp"

#include "numeric/log_ratio.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace tickfit {
namespace {

/// The common ratio that the move is within a day's trading of, if there is one. `size` is above 1.
std::optional<double> nearest_split_ratio(double size) noexcept {
  static constexpr std::array common{1.5,  2.0,  3.0,  4.0,  5.0,  6.0,  7.0,  8.0,
                                     10.0, 12.0, 15.0, 20.0, 25.0, 30.0, 40.0, 50.0};
  constexpr double three_for_two_tolerance = 0.03;  // Real falls of about a third are not rare.
  constexpr double tolerance = 0.125;
  if (size > common.back()) return std::round(size);
  const auto distance = [size](double ratio) { return std::abs(std::log(size / ratio)); };
  const double nearest = std::ranges::min(common, {}, distance);
  const bool fits = size > 4 || distance(nearest) <= (nearest < 2 ? three_for_two_tolerance : tolerance);
  return fits ? std::optional{nearest} : std::nullopt;
}

}  // namespace

double split_watch::judge(double before, double after) noexcept {
  constexpr std::uint32_t memory = 16;
  constexpr double least_move = 0.35;
  // In usual moves. Volatility indices and the price of gas leap upwards, and reverse splits are mostly large.
  constexpr double least_fall = 8;
  constexpr double least_rise = 14;
  if (before <= 0 || after <= 0) return 1;
  const double move = std::abs(log_ratio(after, before));
  const bool falls = after < before;
  const bool stands_out = move >= least_move && move >= usual_move_ * (falls ? least_fall : least_rise);
  nights_ = std::min(nights_ + 1, memory);
  usual_move_ += (static_cast<float>(std::min(move, least_move)) - usual_move_) * (1 / static_cast<float>(nights_));
  if (!stands_out) return 1;
  const double ratio = nearest_split_ratio(std::exp(move)).value_or(1);
  if (falls) return ratio;
  return ratio >= 2 ? 1 / ratio : 1;
}

}  // namespace tickfit
