#pragma once
#include "diffusion/lag_fit.hpp"
#include "tickfit/core/outcome.hpp"
#include "tickfit/diffusion/lag_ladder.hpp"

#include <array>
#include <optional>
#include <span>

namespace tickfit {

/// Climbs a ladder to the shortest lag at which quote noise no longer shows, fitting lags only as it
/// needs them.
class lag_choice {
public:
  lag_choice(const lag_ladder& ladder, const sample_ring& ring, const window_options& options) noexcept;

  [[nodiscard]] tickfit::status status() const noexcept { return status_; }
  [[nodiscard]] std::optional<flag> caveat() const noexcept { return caveat_; }

  // The rest need the status `ok`.

  [[nodiscard]] const lag_table& table() const noexcept { return ladder_->table(*ring_, rung_); }
  [[nodiscard]] const lag_fit& fit() const noexcept { return chosen_; }
  /// The fit one rung down, if there is a usable one.
  [[nodiscard]] std::optional<lag_fit> shorter() const noexcept;
  /// Whether the noise builds up with the lag as on a smooth curve, which no diffusion's does.
  [[nodiscard]] bool smooth() noexcept;

private:
  const std::optional<lag_fit>& fit_at(std::size_t rung) noexcept;
  /// The noise variance one rung up, over what a diffusion free of quote noise would give there.
  [[nodiscard]] std::optional<double> variance_growth() noexcept;

  const lag_ladder* ladder_;
  const sample_ring* ring_;
  std::size_t rungs_;
  std::array<std::optional<lag_fit>, lag_ladder::max_tables> fits_;
  bool averaged_;
  std::size_t fitted_ = 0;
  std::size_t rung_ = 0;
  lag_fit chosen_;
  tickfit::status status_ = status::unresolved;
  std::optional<flag> caveat_;
};

}  // namespace tickfit
