#include "tickfit/engine/settings.hpp"

#include <algorithm>
#include <stdexcept>

namespace tickfit {
namespace {

void require(bool holds, const std::string& message) {
  if (!holds) throw std::invalid_argument(message);
}

void check_option(std::string_view key) {
  const std::size_t dot = key.find('.');
  const fit_declaration* const owner = find_fit(key.substr(0, dot));
  require(owner != nullptr && dot != std::string_view::npos &&
              std::ranges::count(owner->options, key.substr(dot + 1), &option_declaration::name) > 0,
          "no fit has the option " + std::string(key));
}

}  // namespace

void series_settings::check(std::size_t dimension) const {
  require(!step || (*step > duration::zero() && *step <= longest_step), "step must be from 1 ns to 31 days");
  require(dt > 0 && usable(dt), "dt must be a positive number");
  require(!window || (*window >= min_samples && *window <= max_window),
          "window must hold " + std::to_string(min_samples) + " to " + std::to_string(max_window) + " samples");
  require(every >= 1 && every <= UINT32_MAX, "every must be from 1 to " + std::to_string(UINT32_MAX) + " steps");
  require(max_gap >= 1 && max_gap <= longest_max_gap,
          "max_gap must be from 1 to " + std::to_string(longest_max_gap) + " steps");
  for (const auto& option : options) check_option(option.first);
  for (const std::string& name : fits) {
    const fit_declaration* const declaration = find_fit(name);
    require(declaration != nullptr, "there is no fit called " + name);
    require(std::ranges::count(fits, name) == 1, "the fit " + name + " is listed twice");
    require(dimension >= declaration->min_dimension && dimension <= declaration->max_dimension,
            "the fit " + name + " does not apply to a series of dimension " + std::to_string(dimension));
    declaration->make({{min_samples, step_length(), bars}, dimension, options});
  }
}

}  // namespace tickfit
