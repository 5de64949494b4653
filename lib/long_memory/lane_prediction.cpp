#include "long_memory/lane_prediction.hpp"

#include "numeric/levinson.hpp"
#include "numeric/widest_vectors.hpp"

#include <cstring>

namespace tickfit {
namespace {

/// Does the lanes from `first` on that one `Vector` holds.
template <class Vector>
void predict_lanes(const measured_decay& measured, const lane_correlations& models, std::size_t order,
                   std::size_t first, prediction_errors& errors) noexcept {
  constexpr double hopeless_error = 1e6;
  constexpr std::size_t lags_at_once = 8;  // their sums stay in registers
  const Vector zero = {};
  std::array<Vector, max_memory_lag + 1> model;
  for (std::size_t lag = 0; lag <= order; ++lag) std::memcpy(&model[lag], &models[lag][first], sizeof(Vector));
  std::array<Vector, max_memory_lag + 1 + lags_at_once> filter;
  Vector own_error = zero;
  levinson_recursion(model.data(), order, filter.data(), own_error);
  for (std::size_t k = 1; k <= lags_at_once; ++k) filter[order + k] = zero;

  const lag_array& theta = measured.correlations;
  Vector variance = zero;
  for (std::size_t i = 0; i <= order; ++i) variance += filter[i] * filter[i];
  Vector lagged = variance * theta[1];
  for (std::size_t least = 1; least <= order; least += lags_at_once) {
    std::array<Vector, lags_at_once> overlaps = {};  // of the filter with itself
    for (std::size_t i = 0; i + least <= order; ++i) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < lags_at_once; ++k) overlaps[k] += filter[i] * filter[i + least + k];
    }
#pragma GCC unroll 8
    for (std::size_t k = 0; k < lags_at_once; ++k) {
      const std::size_t lag = least + k;
      if (lag <= order) variance += overlaps[k] * (2 * theta[lag]);
      if (lag < measured.lags) lagged += overlaps[k] * (theta[lag - 1] + theta[lag + 1]);
    }
  }
  variance = own_error > 0 ? variance : zero + hopeless_error;
  lagged = own_error > 0 ? lagged : zero;
  std::memcpy(&errors.variance[first], &variance, sizeof(Vector));
  std::memcpy(&errors.lagged[first], &lagged, sizeof(Vector));
}

}  // namespace

prediction_errors predict(const measured_decay& measured, const lane_correlations& models, std::size_t order) noexcept {
  prediction_errors errors;
  with_widest_vectors([&]<class Registers>(Registers) {
    using doubles = typename Registers::doubles;
    for (std::size_t first = 0; first < lane_count; first += sizeof(doubles) / sizeof(double))
      predict_lanes<doubles>(measured, models, order, first, errors);
  });
  return errors;
}

}  // namespace tickfit
