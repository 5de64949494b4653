#include "fits/fit_table.hpp"

#include <array>

namespace tickfit {

std::string_view name(role value) noexcept {
  static constexpr auto names =
      std::to_array<std::string_view>({"verdict", "half_life", "roughness", "volatility", "forecast", "risk"});
  return names[static_cast<std::size_t>(value)];
}

std::span<const fit_declaration> all_fits() {
#define TICKFIT_ENTRY(name) declare_##name(),
  static const std::array table{TICKFIT_FOR_EACH_FIT(TICKFIT_ENTRY)};
#undef TICKFIT_ENTRY
  return table;
}

const fit_declaration* find_fit(std::string_view name) {
  const auto fits = all_fits();
  const auto found = std::ranges::find(fits, name, &fit_declaration::name);
  return found == fits.end() ? nullptr : &*found;
}

std::vector<std::string> default_fits(std::size_t dimension) {
  std::vector<std::string> names;
  for (const fit_declaration& each : all_fits()) {
    if (each.by_default && each.takes(dimension)) names.emplace_back(each.name);
  }
  return names;
}

std::optional<std::size_t> best_for(role wanted, std::span<const fit_declaration* const> fits) {
  for (const fit_declaration& each : all_fits()) {
    const auto found = std::ranges::find(fits, &each);
    if (each.has(wanted) && found != fits.end()) return static_cast<std::size_t>(found - fits.begin());
  }
  return std::nullopt;
}

}  // namespace tickfit
