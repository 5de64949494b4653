#pragma once
#include "tickfit/core/outcome.hpp"
#include "tickfit/core/state_archive.hpp"
#include "tickfit/window/accumulator_pool.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickfit {

struct parameter_declaration {
  std::string name;
  /// In terms of X, the series' unit, T, the unit of time, and R, that of a return; empty for a pure number.
  std::string_view unit;
  /// In that of a group's `name_2_1`, "leg i" and "leg j" stand for the second leg and the first.
  std::string_view meaning;
  bool has_interval = true;
};

/// What a fit has to say of one of its words, parameters or curves.
struct remark {
  std::string_view subject;
  std::string_view text;
};

enum class number_range : std::uint8_t { none, positive, any };

struct option_declaration {
  std::string_view name;
  std::string_view meaning;
  std::span<const std::string_view> words;    ///< the words that it takes; the first is the default
  number_range numbers = number_range::none;  ///< those that it takes besides
  std::string_view text_form = {};            ///< if it takes free text instead: how help shows that
};

/// Values for the options of fits, keyed "fit.option".
using fit_options = std::map<std::string, std::string, std::less<>>;

/// Takes a fit's curves, each a table of named columns of one length.
class curve_sink {
public:
  virtual ~curve_sink() = default;
  virtual void begin_curve(std::string_view name) = 0;
  virtual void column(std::string_view name, std::span<const double> values) = 0;
};

/// An estimator as the engine sees it; the calls are those that `windowed` describes.
class fit {
public:
  virtual ~fit() = default;
  virtual void advance(const sample_ring& ring) noexcept = 0;
  virtual void rebuild(const sample_ring& ring) noexcept = 0;
  /// Fills `parameters` in the declared order. Only a `slow` fit may throw, if it lacks memory.
  [[nodiscard]] virtual outcome solve(const sample_ring& ring, std::span<parameter> parameters) const = 0;
  /// Renews those `parameters` of an earlier solve that place the newest sample, and from the others alone. It has been
  /// advanced only to the last whole block, and not at all if its ring is a hedged spread's, which is laid out afresh.
  virtual void refresh(const sample_ring& /*ring*/, std::span<parameter> /*parameters*/) const noexcept {}
  /// From now on `solve` and `refresh` may leave out the parameters whose bits are not in `read`.
  virtual void limit_to(std::uint64_t /*read*/) noexcept {}
  /// A test that is cheaper than a solve. True only if that would not find reversion with a p-value below this one.
  [[nodiscard]] virtual bool rules_out_reversion(const sample_ring& /*ring*/, double /*p_value*/) const noexcept {
    return false;
  }
  virtual void write_curves(const sample_ring& ring, curve_sink& sink) const = 0;
  /// Curves over two variables, which cost too much to go with every estimate. Each has a column for either axis,
  /// and then one of values, in which the second axis varies fastest.
  virtual void write_grids(const sample_ring& /*ring*/, curve_sink& /*sink*/) const {}
  /// Saves or loads what it owns, which is neither the ring, nor its pool, nor the series' forecasts.
  virtual void exchange_state(state_archive& archive) = 0;
};

class drift_function;
class drift_store;

/// Turns a formula into a drift with the named parameters. Throws std::invalid_argument, saying what is wrong.
using formula_compiler = std::unique_ptr<drift_function> (*)(std::string_view formula,
                                                             std::span<const std::string> parameters);

class comovement;
class step_scales;
class volatility_forecaster;

/// What a series keeps for its fits beside the window, with a memory that fades. Each is null if it has none.
struct series_forecasts {
  const volatility_forecaster* volatility = nullptr;
  const step_scales* scales = nullptr;
  const comovement* with_benchmark = nullptr;
};

struct two_way_estimate;

/// What a spread knows of its legs at each solve.
struct spread_facts {
  const two_way_estimate* hedge_test = nullptr;  ///< if its weights were fitted to the window
  const double* gross_value = nullptr;           ///< of all legs, long and short, in the series' unit
};

enum class sample_kind : std::uint8_t { price, logarithm, change };

/// What a fit is made from.
struct fit_context {
  window_options window;
  const fit_options& options;
  formula_compiler compile_formula = nullptr;
  accumulator_pool* pool = nullptr;  ///< shared by the fits of one series; if null, a fit keeps its own accumulators
  series_forecasts forecasts = {};
  sample_kind samples = sample_kind::price;
  spread_facts spread = {};
  std::shared_ptr<drift_store> tables = nullptr;  ///< shared by the series of one engine; if null, a fit keeps its own

  /// The text given for "fit.option"; empty if none was.
  [[nodiscard]] std::string_view option(std::string_view key) const {
    const auto found = options.find(key);
    return found == options.end() ? std::string_view{} : found->second;
  }
};

/// What a fit can be used for. Alerts, scores and pages choose fits by their roles, and never by their names.
enum class role : std::uint8_t {
  verdict,     ///< tests one series for reversion, and has `score` and `p_value`
  half_life,   ///< has `half_life`, and may lead its series' row in an overview
  roughness,   ///< has `hurst`, the exponent of the series' own noise
  volatility,  ///< has `realized_vol`
  forecast,    ///< has `q01`, `q05`, `q50`, `q95` and `q99`, the quantiles of the next sample
  risk,        ///< has `annual`, `next` and the quantiles of a return, from the series' volatility forecaster
};

[[nodiscard]] std::string_view name(role value) noexcept;

/// The bytes that a fit takes as it solves, beyond what it holds once it is made.
struct solve_memory {
  std::uint64_t own = 0;      ///< by each series
  std::uint64_t shared = 0;   ///< by all series with the same settings together
  std::uint64_t passing = 0;  ///< for a moment, by one series at a time
};

/// All that the rest of the product knows of a fit: help, checks of settings and every output read it.
struct fit_declaration {
  std::string_view name;
  std::string_view summary;
  std::vector<option_declaration> options;
  std::vector<std::string_view> headline;  ///< the parameters that a table has columns for; with none, it lists all
  std::vector<role> roles = {};
  std::vector<std::string_view> curves = {};  ///< the names of the curves and grids that it may write
  bool takes_few_bars = false;  ///< it runs on windows of `min_bars`; other fits stay `warming` under `min_samples`
  bool by_default = false;      ///< runs on the series that it takes, if their settings name no fits
  std::size_t min_dimension = 1;
  std::size_t max_dimension = 1;
  /// Between refits its estimate stands, but for what `fit::refresh` renews. Other fits are solved every time.
  bool holds = false;
  std::vector<parameter_declaration> (*parameters)(const fit_context&) = nullptr;
  /// Throws std::invalid_argument if the options cannot be met.
  std::unique_ptr<fit> (*make)(const fit_context&) = nullptr;
  /// If there is one: checks too costly to repeat for each series. Throws as `make` does.
  void (*check)(const fit_context&) = nullptr;
  /// If there is one: the only dimension that the options allow. Throws as `make` does.
  std::size_t (*fixed_dimension)(const fit_context&) = nullptr;
  /// If there is one: the `z` that a solve with these parameters gives to another level.
  std::optional<double> (*z_of)(std::span<const parameter> parameters, double level) = nullptr;
  bool slow = false;                                     ///< a solve may take seconds, and allocate
  solve_memory (*memory)(const fit_context&) = nullptr;  ///< if a solve allocates

  /// Its equation, in the names of its parameters. "{fit.option}" stands for that option's text.
  std::string_view model = {};
  /// Its statuses, verdicts and flags that mean something else than they do for other fits.
  std::vector<remark> meanings = {};
  // In these two, `name` also stands for a group's `name_1`, `name_2` and so on.
  std::vector<std::string_view> only_reverting = {};  ///< the parameters that need that verdict
  std::vector<remark> absences = {};  ///< why else a parameter or a curve is left out, when the status is `ok`

  [[nodiscard]] bool takes(std::size_t dimension) const noexcept {
    return dimension >= min_dimension && dimension <= max_dimension;
  }
  [[nodiscard]] bool has(role wanted) const noexcept { return std::ranges::find(roles, wanted) != roles.end(); }
};

[[nodiscard]] std::span<const fit_declaration> all_fits();
/// Null if there is no such fit.
[[nodiscard]] const fit_declaration* find_fit(std::string_view name);
/// The names of the fits that run on a series of this dimension if its settings name none.
[[nodiscard]] std::vector<std::string> default_fits(std::size_t dimension = 1);
/// The place in `fits` of the one to use in a role: of those that have it, the first in `all_fits()`.
[[nodiscard]] std::optional<std::size_t> best_for(role wanted, std::span<const fit_declaration* const> fits);

}  // namespace tickfit
