#pragma once
#include "tickfit/engine/settings.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <string_view>

namespace tickfit {

class sample_times;

/// What stays the same for as long as a series lives. It is always held by a shared pointer.
struct series_info : std::enable_shared_from_this<series_info> {
  series_info() = default;
  /// `legs` is null for one symbol; whatever owns `made_with` must own it too.
  series_info(std::string series, std::size_t number, std::shared_ptr<const series_settings> made_with,
              const composite_settings* legs);

  [[nodiscard]] std::size_t dimension() const noexcept { return composite != nullptr ? composite->dimension() : 1; }

  std::string name;
  std::size_t index = 0;   ///< 0, 1, ... in order of making
  std::size_t origin = 0;  ///< the index of the first of the series whose window it has taken over, or else its own
  std::shared_ptr<const series_settings> settings;
  const composite_settings* composite = nullptr;
  std::vector<const fit_declaration*> fits;
  std::vector<std::vector<parameter_declaration>> parameters;  ///< by fit
  std::shared_ptr<drift_store> tables;                         ///< of its engine, if it has one
};

/// A table of named columns of one length.
struct curve {
  struct column {
    std::string_view name;
    std::vector<double> values;
  };
  std::string_view name;
  std::vector<column> columns;
};

/// What one solve of one fit gives.
struct estimate : outcome {
  const fit_declaration* fit = nullptr;
  std::span<const parameter_declaration> declared;
  std::span<const parameter> parameters;  ///< in the order of `declared`; every number is finite

  const tickfit::fit* solver = nullptr;
  const sample_ring* ring = nullptr;
  std::span<const curve> curves = {};  ///< only in a `solve_record`
  bool held = false;                   ///< it is that of the last refit, but for what `fit::refresh` renews

  /// Empty if the parameter is absent, or the fit has none of that name.
  [[nodiscard]] parameter operator[](std::string_view name) const {
    const auto found = std::ranges::find(declared, name, &parameter_declaration::name);
    return found == declared.end() ? std::nullopt : parameters[static_cast<std::size_t>(found - declared.begin())];
  }

  void write_curves(curve_sink& sink) const { solver->write_curves(*ring, sink); }
  void write_grids(curve_sink& sink) const { solver->write_grids(*ring, sink); }
};

/// How a spread with estimated ratios, or one whose weights a split has changed, now stands:
/// its first leg, less each ratio times its leg.
struct hedge_ratios {
  std::span<const std::string> legs;  ///< all but the first; none if the series has no such ratios
  std::span<const double> ratios;
  /// Half the width of each ratio's 95% interval. There are none unless the legs' test finds reversion.
  std::span<const double> margins = {};
};

/// The estimates of all fits of one series at one sample. It is valid only during the call that gets it;
/// a `solve_record` keeps it.
struct solve_result {
  std::string_view series;
  std::size_t series_index = 0;  ///< 0, 1, ... in order of making
  std::uint64_t seq = 0;         ///< counts the series' solves from 1
  timestamp time;                ///< of the tick that closed the newest sample: when this became knowable
  timestamp as_of;               ///< of the newest sample
  timestamp fitted;              ///< the `as_of` of the hedge and of the estimates that are `held`; else its own
  std::string_view unit;         ///< of time, in rates and half-lives
  std::span<const estimate> estimates;
  hedge_ratios hedge;
  std::span<const std::string> legs;  ///< of a group: its coordinates, in order
  const series_settings* settings = nullptr;
  const sample_times* times = nullptr;                ///< of the samples in `ring`
  const volatility_forecaster* volatility = nullptr;  ///< if the series has one; a record has none
  const sample_ring* ring = nullptr;                  ///< the window; a record has none
  /// The samples that forecasts are judged on: for a spread with estimated ratios, the value of holding it.
  /// A record has none.
  const sample_ring* holding = nullptr;
  const series_info* info = nullptr;
  std::optional<double> last;            ///< the newest sample, unless the series is a group or awaits its ratios
  std::span<const double> last_of_legs;  ///< the same, if it is
  std::uint64_t adjustments = 0;         ///< how many splits and rolls have restated the window
  std::uint64_t samples = 0;             ///< so far
  std::size_t window = 0;
  bool repeats = false;  ///< it is a closing solve, on the same sample as the solve before

  [[nodiscard]] bool has(flag which) const noexcept { return estimates.front().flags.has(which); }
  /// The time of the newest sample to which one of its estimates was fitted.
  [[nodiscard]] timestamp fitted_at(const estimate& own) const noexcept { return own.held ? fitted : as_of; }
};

/// The present price of a series, held against its latest estimate.
struct mark {
  std::string_view series;
  timestamp time;
  double last = 0;          ///< as a sample would be
  std::optional<double> z;  ///< if that estimate has one
  timestamp as_of;          ///< these two are the estimate's
  std::uint64_t seq = 0;
  flag_set flags = {};
};

/// What a sink reads of one fit's estimates. The rest may be missing or out of date, flags too. A fit that is not read
/// has a true status in a closing solve, for which it is fitted afresh.
struct fit_use {
  bool is_read = true;
  std::uint64_t parameters = UINT64_MAX;  ///< a bit for each of the first 64
};

class estimate_sink {
public:
  virtual ~estimate_sink() = default;
  virtual void take(const solve_result& result) = 0;

  virtual void alerted(const alert& /*change*/) {}

  virtual void marked(const mark& /*present*/) {}
  /// Asked before each solve that falls due. Skipping one changes no later estimate or alert, and shows in `seq`.
  [[nodiscard]] virtual bool wants(std::uint64_t /*seq*/) { return true; }
  /// Asked of an unwanted solve that an alert reads. If it is skipped too, the alert changes at a later solve.
  [[nodiscard]] virtual bool wants_alerts() { return true; }
  /// Asked of an unwanted solve that is a refit. True promises that no solve is wanted before the closing one, so that
  /// nothing need be fitted for later solves to hold.
  [[nodiscard]] virtual bool wants_only_closing() { return false; }
  /// Asked a step before a solve. If so, what can be done of it is done then, at a little more cost in all.
  [[nodiscard]] virtual bool wants_prompt_solves() { return false; }
  /// Asked for the place of each of a series' fits as its window is made. The answer must not change.
  [[nodiscard]] virtual fit_use use_of(const series_info& /*series*/, std::size_t /*place*/) { return {}; }
  /// Answers `engine::describe`. The samples and curves are those of now; the parameters are the last solve's.
  virtual void described(const solve_result& /*series*/) {}
  /// Offers each sample of a series whose window is all samples. A sink that returns true keeps it in the series'
  /// place.
  virtual bool keeps(const series_info& /*series*/, timestamp /*time*/, std::span<const double> /*sample*/,
                     sample_marks /*marks*/) {
    return false;
  }
  /// A split or a roll has changed one coordinate of such a series' samples in [first, end), counted from 0.
  virtual void restated(const series_info& /*series*/, std::size_t /*coordinate*/, const linear_map& /*change*/,
                        std::uint64_t /*first*/, std::uint64_t /*end*/) {}
  /// The series is gone; one of the same name may follow.
  virtual void retired(std::string_view /*series*/, std::size_t /*series_index*/) {}
};

}  // namespace tickfit
