#include "engine/shifted_forecast.hpp"

#include "tickfit/density/transition.hpp"

namespace tickfit {
namespace {

class level_shifter final : public curve_sink {
public:
  level_shifter(curve_sink& sink, double shift) noexcept : sink_(&sink), shift_(shift) {}

  void begin_curve(std::string_view name) override { sink_->begin_curve(name); }
  void column(std::string_view name, std::span<const double> values) override {
    if (name != "x") {
      sink_->column(name, values);
      return;
    }
    std::array<double, forecast_curve::nodes> room;  // no forecast has more levels
    const std::span<double> shifted = std::span{room}.first(std::min(room.size(), values.size()));
    for (std::size_t i = 0; i < shifted.size(); ++i) shifted[i] = values[i] + shift_;
    sink_->column(name, shifted);
  }

private:
  curve_sink* sink_;
  double shift_;
};

}  // namespace

outcome shifted_forecast::solve(const sample_ring& ring, std::span<parameter> parameters) const noexcept {
  const outcome result = of_holding_->solve(ring, parameters);
  const double shift = spread_->last().value_or(0) - ring.newest();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameter& level = parameters[i];
    if (!level || declared_[i].unit != "X") continue;
    level->value += shift;
    if (level->low) *level->low += shift;
    if (level->high) *level->high += shift;
  }
  return result;
}

void shifted_forecast::write_curves(const sample_ring& ring, curve_sink& sink) const {
  const std::optional<double> last = spread_->last();
  if (!last) return;
  level_shifter shifter(sink, *last - ring.newest());
  of_holding_->write_curves(ring, shifter);
}

void shifted_forecast::write_grids(const sample_ring& ring, curve_sink& sink) const {
  const std::optional<double> last = spread_->last();
  if (!last) return;
  level_shifter shifter(sink, *last - ring.newest());
  of_holding_->write_grids(ring, shifter);
}

}  // namespace tickfit
