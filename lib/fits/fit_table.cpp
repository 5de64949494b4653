#include "fits/estimator_fit.hpp"

namespace tickfit {

std::span<const fit_declaration> all_fits() {
  static const std::array table{
      declare_density(), declare_transition(), declare_ou(),  declare_cir(),   declare_pearson(), declare_invariant(),
      declare_linear(),  declare_hurst(),      declare_fou(), declare_drift(), declare_memory(),
  };
  return table;
}

const fit_declaration* find_fit(std::string_view name) {
  const auto fits = all_fits();
  const auto found = std::ranges::find(fits, name, &fit_declaration::name);
  return found == fits.end() ? nullptr : &*found;
}

}  // namespace tickfit
