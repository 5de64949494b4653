#include "numeric/normal_law.hpp"

#include <boost/math/special_functions/erf.hpp>

namespace tickfit {

double normal_score(double share) noexcept {
  namespace policies = boost::math::policies;
  using quiet = policies::policy<policies::promote_double<false>, policies::domain_error<policies::ignore_error>,
                                 policies::overflow_error<policies::ignore_error>>;
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * share, quiet{});
}

}  // namespace tickfit
