#pragma once

#include "adapters/settings/sweep_config.hpp"
#include "tickfit/scoring/scoreboard.hpp"

namespace tickfit {

/// The scores of a backtest, best first, and the variants that they are of.
struct ranked_scores {
  std::vector<score_row> rows;
  std::span<const variant> variants;
  std::string known_fault = {};  ///< why there are none, if that is not for want of a fit or of samples

  [[nodiscard]] std::string as_table() const;
  [[nodiscard]] std::string as_csv() const;
  [[nodiscard]] std::string as_json() const;
};

}  // namespace tickfit
