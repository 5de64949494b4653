#include "adapters/output/table_parts.hpp"

#include "adapters/output/text_grid.hpp"

#include <algorithm>
#include <cmath>

namespace tickfit {
namespace {

/// A number with no standard error is shown to four digits, or whole if it is.
double error_of(const quantity& number) {
  constexpr double to_whole_numbers = 3;
  return number.se.value_or(number.value == std::round(number.value) ? to_whole_numbers
                                                                     : std::abs(number.value) * 3e-3);
}

std::string interval_text(const quantity& number) {
  constexpr double max_lopsidedness = 0.2;
  if (!number.low && !number.high) return "";
  if (number.low && number.high) {
    const double half_width = (*number.high - *number.low) / 2;
    const bool even = std::abs(*number.low + half_width - number.value) <= max_lopsidedness * half_width;
    if (even) return "±" + rounded(half_width, error_of(number));
  }
  const auto end = [&](std::optional<double> value) { return value ? rounded(*value, 3 * error_of(number)) : ""; };
  return end(number.low) + ".." + end(number.high);
}

bool is_log_return(const estimate& fitted, std::string_view name) {
  const auto declared = std::ranges::find(fitted.declared, name, &parameter_declaration::name);
  return declared->unit == "R" && fitted["relative"].value_or(quantity{}).value != 0;
}

}  // namespace

listed_estimate listed_series::in_role(role wanted) const {
  const auto found = std::ranges::find_if(estimates, [&](const auto& each) { return each.fitted->fit->has(wanted); });
  return found == estimates.end() ? listed_estimate{} : *found;
}

listed_estimate listed_series::of_fit(const fit_declaration& fit) const {
  const auto found = std::ranges::find_if(estimates, [&](const auto& each) { return each.fitted->fit == &fit; });
  return found == estimates.end() ? listed_estimate{} : *found;
}

std::string listed_series::state(const estimate& fitted) const {
  if (stale) return "STALE";
  return std::string(fitted.verdict != verdict::none ? tickfit::name(fitted.verdict) : tickfit::name(fitted.status));
}

quantity_text parameter_text(const listed_estimate& from, std::string_view name) {
  const parameter number = from[name];
  if (!number) return {"-", ""};
  if (!is_log_return(*from.fitted, name)) return {rounded(number->value, error_of(*number)), interval_text(*number)};
  const auto in_percent = [](std::optional<double> part) { return part ? std::optional{100 * *part} : std::nullopt; };
  const quantity percent{100 * number->value, in_percent(number->se), in_percent(number->low),
                         in_percent(number->high)};
  return {rounded(percent.value, error_of(percent)) + '%', interval_text(percent)};
}

std::string as_of_text(timestamp moment) {
  const std::string time = short_time(moment);
  return "as of " + time + (time.find(':') == std::string::npos ? "" : " UTC");
}

}  // namespace tickfit
