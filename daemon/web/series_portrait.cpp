#include "daemon/web/series_portrait.hpp"

#include "tickfit/engine/sample_times.hpp"

namespace tickfit {
namespace {

class curve_copier final : public curve_sink {
public:
  void begin_curve(std::string_view name) override { curves.push_back({name, {}}); }
  void column(std::string_view name, std::span<const double> values) override {
    curves.back().columns.push_back({name, {values.begin(), values.end()}});
  }

  std::vector<series_portrait::curve> curves;
};

}  // namespace

series_portrait::series_portrait(const solve_result& series)
    : series_index(series.series_index), transform(series.settings->transform),
      step_length(series.settings->step_length()), samples(std::max<std::size_t>(1, series.legs.size())) {
  const sample_ring& ring = *series.estimates.front().ring;
  window_size = ring.size();
  std::uint64_t previous = 0;
  for (const auto& [index, time] : series.times->list(ring)) {
    if (!times.empty() && *ring.runs(index) < index - previous) after_breaks.push_back(times.size());
    previous = index;
    times.push_back(time);
    for (std::size_t c = 0; c < samples.size(); ++c) samples[c].push_back(*ring.values(index, c));
  }
  for (const estimate& each : series.estimates) {
    curve_copier copier;
    each.write_curves(copier);
    each.write_grids(copier);
    fits.push_back({each.fit, {each.declared.begin(), each.declared.end()}, std::move(copier.curves)});
  }
}

}  // namespace tickfit
