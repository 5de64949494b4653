#pragma once
#include "tickfit/engine/estimate.hpp"
#include "tickfit/engine/settings.hpp"

namespace tickfit {

/// A copy of a series' samples and curves at one moment. Making it formats nothing, so that the series' thread
/// can leave that to another.
struct series_portrait {
  struct column {
    std::string_view name;
    std::vector<double> values;
  };
  struct curve {
    std::string_view name;
    std::vector<column> columns;
  };
  struct fit_curves {
    const fit_declaration* fit;
    std::vector<parameter_declaration> declared;
    std::vector<curve> curves;
  };

  explicit series_portrait(const solve_result& series);

  std::size_t series_index;
  tickfit::transform transform;
  double step_length;  ///< in the series' unit of time
  std::size_t window_size = 0;
  std::vector<timestamp> times;
  std::vector<std::vector<double>> samples;  ///< by coordinate
  std::vector<std::size_t> after_breaks;     ///< places in `times`
  std::vector<fit_curves> fits;
};

}  // namespace tickfit
