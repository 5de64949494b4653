#include "tickfit/engine/whole_fit.hpp"

#include "engine/fit_set.hpp"
#include "engine/volatility_stage.hpp"

#include <stdexcept>

namespace tickfit {
namespace {

constexpr std::string_view series_name = "series";

timestamp time_of(std::size_t row) noexcept {
  return timestamp{std::chrono::seconds{row}};
}

/// Levels are their own samples, so they go into the ring in bulk.
tick_counts fit_levels(const series_settings& settings, std::span<const double> prices, estimate_sink& sink) {
  settings.check();
  const auto series = std::make_shared<const series_info>(std::string(series_name), 0,
                                                          std::make_shared<const series_settings>(settings), nullptr);
  const std::unique_ptr<volatility_stage> volatility = volatility_stage::for_series(*series);
  for (std::size_t row = 0; volatility && row < prices.size(); ++row) {
    if (!usable(prices[row])) continue;
    volatility->push(time_of(row), prices[row], {});
    volatility->count_sample();
  }
  fit_set fits(*series, std::max(prices.size(), min_samples), volatility ? volatility->for_fits() : series_forecasts{});
  const std::size_t used = fits.load(prices);
  fits.solve(flag_set{flag::closing});
  solve_result solve = fits.result();
  solve.seq = 1;
  solve.time = time_of(prices.size() - 1);
  solve.as_of = solve.time;
  solve.fitted = solve.time;
  if (used > 0) sink.take(solve);
  return {.ticks = prices.size(), .invalid = prices.size() - used};
}

tick_counts fit_through_engine(const series_settings& settings, std::span<const double> prices, std::size_t dimension,
                               estimate_sink& sink) {
  std::vector<std::string> legs{std::string(series_name)};
  engine_settings whole;
  if (dimension == 1) {
    whole.defaults = settings;
  } else {
    legs.resize(dimension);
    for (std::size_t leg = 0; leg < dimension; ++leg) legs[leg] = std::to_string(leg + 1);
    whole.symbols.clear();
    whole.composites.push_back({std::string(series_name), legs, settings});
  }
  engine estimator(whole, sink);
  std::vector<symbol_id> symbols(dimension);
  std::ranges::transform(legs, symbols.begin(), [&](const std::string& leg) { return estimator.symbol(leg); });
  for (std::size_t i = 0; i < prices.size(); ++i)
    estimator.push({time_of(i / dimension), prices[i], symbols[i % dimension]});
  estimator.finish();
  return estimator.counts();
}

}  // namespace

tick_counts fit_whole(series_settings settings, std::span<const double> prices, std::size_t dimension,
                      estimate_sink& sink) {
  if (dimension == 0 || prices.size() % dimension != 0)
    throw std::invalid_argument("the prices must fill rows of at least one value");
  settings.step.reset();
  settings.window.reset();
  settings.volatility_alert = false;
  const bool levels = dimension == 1 && settings.transform == transform::level && !settings.hours && !prices.empty();
  return levels ? fit_levels(settings, prices, sink) : fit_through_engine(settings, prices, dimension, sink);
}

}  // namespace tickfit
