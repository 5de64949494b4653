#include "fits/trade_levels.hpp"

#include "tickfit/pairs/bertram.hpp"

#include <charconv>
#include <stdexcept>

namespace tickfit {

std::optional<trade_levels> trade_levels::of(const fit_context& context) {
  const std::string_view text = context.option("ou.cost");
  if (text.empty()) return std::nullopt;
  trade_levels made;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), made.cost_);
  const std::string_view unit(end, text.end());
  made.in_basis_points_ = unit == "bp" || unit == "bps";
  if (error != std::errc{} || !(made.cost_ > 0 && usable(made.cost_)) || !(unit.empty() || made.in_basis_points_))
    throw std::invalid_argument("ou.cost must be a positive price or basis points, such as 0.02 or 5bp, not " +
                                std::string(text));
  if (context.samples == sample_kind::change)
    throw std::invalid_argument("ou.cost needs the transform level or log: returns and velocities cannot be traded");
  made.logarithms_ = context.samples == sample_kind::logarithm;
  made.gross_value_ = context.spread.gross_value;
  return made;
}

std::span<const parameter_declaration> trade_levels::declared() {
  static const std::array<parameter_declaration, 4> all{{
      {"entry_low", "X", "level to buy at, given the cost", false},
      {"entry_high", "X", "level to sell at, given the cost", false},
      {"cycle", "T", "expected time from one purchase to the next", false},
      {"entry_ratio", "", "where the newest sample stands: -1 at entry_low, and 1 at entry_high", false},
  }};
  return all;
}

double trade_levels::cost_at(double last) const noexcept {
  constexpr double basis_point = 1e-4;
  if (!in_basis_points_) return cost_;
  const double own_value = logarithms_ ? 1 : std::abs(last);
  return cost_ * basis_point * (gross_value_ != nullptr ? *gross_value_ : own_value);
}

void trade_levels::solve(const ou_estimate& fitted, double last, std::span<parameter> parameters) const noexcept {
  std::ranges::fill(parameters, std::nullopt);
  if (!fitted.kappa || !fitted.mean || !fitted.sigma) return;
  const auto levels = bertram_levels::of(fitted.kappa->value, fitted.sigma->value, cost_at(last));
  if (!levels) return;
  const double mean = fitted.mean->value;
  parameters[0] = quantity{mean - levels->half_width};
  parameters[1] = quantity{mean + levels->half_width};
  parameters[2] = quantity{levels->cycle};
  parameters[3] = quantity{(last - mean) / levels->half_width};
}

void trade_levels::refresh(double mean, double last, std::span<parameter> parameters) noexcept {
  const parameter& entry_high = parameters[1];
  if (!entry_high) return;
  parameters[3] = quantity{(last - mean) / (entry_high->value - mean)};
  drop_non_finite(parameters[3]);
}

}  // namespace tickfit
