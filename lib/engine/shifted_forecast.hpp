#pragma once
#include "engine/plain_spread.hpp"

namespace tickfit {

/// A forecast of the value of holding a spread, moved so that it starts from the plain spread's newest sample.
/// The levels of a fit that forecasts are its parameters in the series' unit, and the column `x` of its curves.
class shifted_forecast final : public fit {
public:
  /// `declared` and `spread` must outlive it.
  shifted_forecast(std::unique_ptr<fit> of_holding, std::span<const parameter_declaration> declared,
                   const plain_spread& spread) noexcept
      : of_holding_(std::move(of_holding)), declared_(declared), spread_(&spread) {}

  void advance(const sample_ring& ring) noexcept override { of_holding_->advance(ring); }
  void rebuild(const sample_ring& ring) noexcept override { of_holding_->rebuild(ring); }
  [[nodiscard]] outcome solve(const sample_ring& ring, std::span<parameter> parameters) const noexcept override;
  void write_curves(const sample_ring& ring, curve_sink& sink) const override;
  void write_grids(const sample_ring& ring, curve_sink& sink) const override;
  void exchange_state(state_archive& archive) override { archive(of_holding_); }

private:
  std::unique_ptr<fit> of_holding_;
  std::span<const parameter_declaration> declared_;
  const plain_spread* spread_;
};

}  // namespace tickfit
