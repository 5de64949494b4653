#pragma once

#include "tickfit/engine/estimate.hpp"

namespace tickfit {

/// For each stage of a series, the settings that its state depends on. A saved state fits any series that has the same
/// recipe for that stage.
struct stage_recipes {
  explicit stage_recipes(const series_info& series);

  /// Of the time at which an alert began.
  [[nodiscard]] static std::string alert_time(const std::string& alert) { return "alert_time " + alert; }

  std::string samples;
  std::string sampler;
  std::string transform;
  std::string schedule;
  std::string refits;
  std::string marks;
  std::string forecaster;
  std::string window;
};

}  // namespace tickfit
