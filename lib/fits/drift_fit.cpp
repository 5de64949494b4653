#include "fits/estimator_fit.hpp"
#include "tickfit/fractional/drift.hpp"

#include <charconv>

namespace tickfit {
namespace {

constexpr auto drift_methods =
    std::to_array<std::string_view>({"likelihood", "distance", "least-squares", "signature"});
constexpr auto distances = std::to_array<std::string_view>({"hellinger", "total-variation", "quadratic"});
constexpr auto estimated = std::to_array<std::string_view>({"estimated"});

struct named_ranges {
  std::vector<std::string> names;
  std::vector<parameter_range> ranges;
};

[[noreturn]] void refuse_bounds() {
  throw std::invalid_argument(
      "drift.bounds must give a range for each of one or two parameters, such as theta=0.25..4 or a=0.1..2,c=0..1");
}

double bound_in(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) refuse_bounds();
  return value;
}

/// A parameter's name becomes a column of the output, so it must not be, or begin, another's.
void check_name(const std::string& name) {
  static constexpr auto taken =
      std::to_array<std::string_view>({"hurst", "sigma", "misfit", "status", "verdict", "flags", "n"});
  constexpr std::size_t longest = 16;
  const auto letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  if (name.empty() || name.size() > longest || !letter(name.front()) ||
      !std::ranges::all_of(name, [&](char c) { return letter(c) || (c >= '0' && c <= '9'); }))
    throw std::invalid_argument("drift.bounds: a parameter's name is a letter, then up to 15 letters or digits");
  if (std::ranges::count(taken, name) > 0)
    throw std::invalid_argument("drift.bounds: " + name + " names another output; call the parameter something else");
}

named_ranges bounds_of(const fit_context& context) {
  std::string text(context.option("drift.bounds"));
  std::erase(text, ' ');
  named_ranges bounds;
  for (std::size_t first = 0; first <= text.size();) {
    const std::string_view item = std::string_view{text}.substr(first, text.find(',', first) - first);
    const std::size_t equals = item.find('=');
    const std::size_t dots = item.find("..", equals);
    if (dots == std::string_view::npos || bounds.names.size() == 2) refuse_bounds();
    bounds.names.emplace_back(item.substr(0, equals));
    check_name(bounds.names.back());
    bounds.ranges.push_back({bound_in(item.substr(equals + 1, dots - equals - 1)), bound_in(item.substr(dots + 2))});
    first += item.size() + 1;
  }
  return bounds;
}

/// To name a distance and no method is to ask for the method that has one.
drift_method drift_method_of(const fit_context& context) {
  if (context.option("drift.method").empty() && !context.option("drift.distance").empty())
    return drift_method::distance;
  return static_cast<drift_method>(chosen_word(context, "drift.method", drift_methods));
}

drift_options drift_options_of(const fit_context& context) {
  if (context.option("drift.formula").empty()) {
    throw std::invalid_argument("the fit drift needs a formula and bounds, such as --set 'drift.formula=-theta*x' "
                                "--set drift.bounds=theta=0.001..1");
  }
  if (context.compile_formula == nullptr) throw std::invalid_argument("the fit drift needs a compile_formula");
  const named_ranges bounds = bounds_of(context);
  drift_options options{nullptr,
                        bounds.ranges,
                        static_cast<drift_distance>(chosen_word(context, "drift.distance", distances)),
                        number_or_word(context, "drift.hurst", estimated),
                        number_or_word(context, "drift.sigma", estimated),
                        drift_method_of(context)};
  try {
    options.drift = context.compile_formula(context.option("drift.formula"), bounds.names);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(std::string("drift.formula: ") + error.what());
  }
  options.tables = context.tables;
  options.drift_name = std::string(context.option("drift.formula"));
  for (const std::string& name : bounds.names) options.drift_name += ';' + name;
  return options;
}

/// Series whose H or sigma is estimated seldom agree on them, so each is taken to have a table of its own.
solve_memory drift_memory(const fit_context& context) {
  const drift_options options = drift_options_of(context);
  const drift_table_memory need = drift_table_memory::of(options);
  if (options.method == drift_method::signature) return {0, 0, need.making};  // it draws the same noise
  if (options.method != drift_method::distance) return {};
  if (options.hurst && options.sigma) return {need.estimator, need.table, need.making};
  return {need.estimator + need.table, 0, need.making};
}

class drift_fit final : public forwarding_fit<drift_estimator> {
public:
  drift_fit(const window_options& window, const drift_options& options)
      : forwarding_fit(window, options), count_(options.ranges.size()), dimension_(window.dimension) {}

  [[nodiscard]] outcome solve(const sample_ring& ring, std::span<parameter> parameters) const override {
    const drift_estimate result = estimator().solve(ring);
    auto next = parameters.begin();
    for (const auto* each : {&result.theta, &result.cramer_rao, &result.information})
      next = std::copy_n(each->begin(), count_, next);
    *next++ = result.hurst;
    std::copy_n(result.sigma.begin(), dimension_, next);
    parameters.back() = result.misfit;
    return static_cast<const outcome&>(result);
  }

private:
  std::size_t count_;
  std::size_t dimension_;
};

std::vector<parameter_declaration> drift_parameters(const fit_context& context) {
  const std::vector<std::string> names = bounds_of(context).names;
  std::vector<parameter_declaration> declared;
  const auto add_each = [&](const char* suffix, std::string_view meaning, bool has_interval) {
    for (const std::string& name : names) declared.push_back({name + suffix, "", meaning, has_interval});
  };
  add_each("", "a parameter of the formula", true);
  add_each("_cramer_rao", "the least standard error that any estimator can have", false);
  add_each("_information", "the information about it in a unit of time", false);
  declared.push_back({"hurst", "", "the Hurst index that was used", false});
  for (std::size_t c = 1; c <= context.window.dimension; ++c) {
    declared.push_back({context.window.dimension == 1 ? "sigma" : "sigma_" + std::to_string(c), "X/T^H",
                        context.window.dimension == 1 ? "the noise that was used" : "the noise that was used for leg i",
                        false});
  }
  const bool by_steps = drift_method_of(context) == drift_method::likelihood;
  declared.push_back({"misfit", "",
                      by_steps ? "what the level still foretells of the steps; about 1 if the formula fits"
                               : "squared Hellinger distance left",
                      false});
  return declared;
}

void check(const fit_context& context) {
  if (!has_stationary_law(drift_options_of(context), context.window.dt)) {
    throw std::invalid_argument("drift.formula: its paths diverge or wander off throughout drift.bounds, so it has no "
                                "stationary law to fit; a drift must pull back from both sides, as -theta*x does");
  }
}

}  // namespace

fit_declaration declare_drift() {
  return {.name = "drift",
          .summary = "any drift formula under fractional noise",
          .options = {{"formula", "in x, or two in x1 and x2 with a comma between", {}, number_range::none, "TEXT"},
                      {"bounds", "of its one or two parameters", {}, number_range::none, "NAME=LOW..HIGH,..."},
                      {"method", "of finding them", drift_methods},
                      {"distance", "between the laws, for the method distance", distances},
                      {"hurst", "of the noise", estimated, number_range::positive},
                      {"sigma", "the noise's size", estimated, number_range::positive}},
          .headline = {},
          .min_dimension = 1,
          .max_dimension = 2,
          .parameters = drift_parameters,
          .make = [](const fit_context& context) -> std::unique_ptr<fit> {
            return std::make_unique<drift_fit>(context.window, drift_options_of(context));
          },
          .check = check,
          .fixed_dimension = [](const fit_context& context) { return drift_options_of(context).drift->dimension(); },
          .slow = true,
          .memory = drift_memory,
          .model = "dX = ({drift.formula}) dt + sigma dB, where B is fractional Brownian motion",
          .meanings =
              {{"short_window", "the window is under 20 relaxation times long, so it has seen too little reversion"},
               {"unresolved", "too few samples move, or H and sigma cannot be estimated; try a longer --step"},
               {"outside_domain",
                "nothing within drift.bounds is near the window; check the formula's level and the bounds; "
                "least-squares also needs H above 1/2"},
               {"noisy",
                "bounce blurs the bends of the formula, so there are no intervals; try mid prices or a longer --step"},
               {"coarse_step",
                "the step is long beside the relaxation time, or the price step beside the moves, so expect some bias"},
               {"not_stationary", "every simulated path diverged under this H and sigma"},
               {"misfit", "the formula does not fit the window, so do not trust the intervals"},
               {"at_bound",
                "a parameter is at an end of drift.bounds, or next to values that diverge, so it has no interval"}}};
}

}  // namespace tickfit
