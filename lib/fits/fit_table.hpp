#pragma once
#include "tickfit/fits/fit.hpp"

/// Every fit, in the order of help and of preference for a role. A source in this folder defines `declare_x()`.
#define TICKFIT_FOR_EACH_FIT(FIT)                                                                                      \
  FIT(density)                                                                                                         \
  FIT(transition)                                                                                                      \
  FIT(ou)                                                                                                              \
  FIT(volatility)                                                                                                      \
  FIT(cir)                                                                                                             \
  FIT(pearson)                                                                                                         \
  FIT(invariant)                                                                                                       \
  FIT(linear)                                                                                                          \
  FIT(hurst)                                                                                                           \
  FIT(fou)                                                                                                             \
  FIT(drift)                                                                                                           \
  FIT(memory)

namespace tickfit {

#define TICKFIT_DECLARE(name) [[nodiscard]] fit_declaration declare_##name();
TICKFIT_FOR_EACH_FIT(TICKFIT_DECLARE)
#undef TICKFIT_DECLARE

}  // namespace tickfit
