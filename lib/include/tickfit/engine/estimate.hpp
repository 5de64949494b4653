#pragma once
#include "tickfit/engine/alert.hpp"
#include "tickfit/fits/fit.hpp"

#include <algorithm>
#include <span>
#include <string_view>

namespace tickfit {

class sample_times;
struct series_settings;

/// What one solve of one fit gives.
struct estimate : outcome {
  const fit_declaration* fit = nullptr;
  std::span<const parameter_declaration> declared;
  std::span<const parameter> parameters;  ///< in the order of `declared`; every number is finite

  const tickfit::fit* solver = nullptr;
  const sample_ring* ring = nullptr;

  /// Empty if the parameter is absent, or the fit has none of that name.
  [[nodiscard]] parameter operator[](std::string_view name) const {
    const auto found = std::ranges::find(declared, name, &parameter_declaration::name);
    return found == declared.end() ? std::nullopt : parameters[static_cast<std::size_t>(found - declared.begin())];
  }

  void write_curves(curve_sink& sink) const { solver->write_curves(*ring, sink); }
  void write_grids(curve_sink& sink) const { solver->write_grids(*ring, sink); }
};

/// How a spread with estimated ratios now stands: its first leg, less each ratio times its leg, less the offset.
struct hedge_ratios {
  std::span<const std::string> legs;  ///< all but the first; none if the series has no such ratios
  std::span<const double> ratios;
  double offset = 0;
};

/// The estimates of all fits of one series at one sample. It is valid only during the call that gets it.
struct solve_result {
  std::string_view series;
  std::size_t series_index = 0;  ///< 0, 1, ... in order of making
  std::uint64_t seq = 0;         ///< counts the series' solves from 1
  timestamp time;                ///< of the tick that closed the newest sample: when this became knowable
  timestamp as_of;               ///< of the newest sample
  std::string_view unit;         ///< of time, in rates and half-lives
  std::span<const estimate> estimates;
  hedge_ratios hedge;
  std::span<const std::string> legs;  ///< of a group: its coordinates, in order
  const series_settings* settings = nullptr;
  const sample_times* times = nullptr;  ///< of the samples in the estimates' ring
};

class estimate_sink {
public:
  virtual ~estimate_sink() = default;
  virtual void take(const solve_result& result) = 0;

  virtual void alerted(const alert& /*change*/) {}

  /// Asked before each solve that falls due. Skipping one changes no later estimate or alert, and shows in `seq`.
  [[nodiscard]] virtual bool wants(std::uint64_t /*seq*/) { return true; }
  /// Answers `engine::describe`. The samples and curves are those of now; the parameters are the last solve's.
  virtual void described(const solve_result& /*series*/) {}
  /// The series is gone; one of the same name may follow.
  virtual void retired(std::string_view /*series*/, std::size_t /*series_index*/) {}
};

}  // namespace tickfit
