#pragma once
#include "tickfit/core/tick.hpp"

#include <vector>

namespace tickfit::study {

/// A realistic market on a one-second grid. Sizes are in root mean square diffusive moves of a second.
struct market {
  std::size_t seconds = 3600;
  double kappa = 0;           ///< per second; 0 is a martingale
  double log_volatility = 0;  ///< the deviation of log volatility, with a half-life of 300 s and leverage -0.6
  bool garch = false;         ///< GJR-GARCH(1,1) with alpha 0.03, gamma 0.08 and beta 0.92
  bool u_shape = false;       ///< volatility is 3 times midday's at the open, and 1.8 times at the close
  double jumps = 0;           ///< a second, each normal with a deviation of 20
  bool heavy_tails = false;   ///< t(3) shocks
  double rate = 0;            ///< Poisson trades a second; 0 is exactly one each second
  bool clustered = false;     ///< the rate is lognormal, with log deviation 1 and a half-life of 30 s
  double bounce = 0;          ///< half the spread
  double flow = 0;            ///< the autocorrelation of the side, from trade to trade
  double bad_prints = 0;      ///< their share
  double bad_size = 20;       ///< how far off they are
  std::size_t burst = 0;      ///< in mid-path, the prices of this many seconds are 100 too low
  double price_step = 0;      ///< prints are rounded to a multiple of this
  double fast = 0;            ///< the deviation of a second, transient factor
  double fast_half_life = 5;  ///< its half-life
  std::size_t day = 23'400;   ///< seconds in a session; the path starts at an open
  double gap = 0;             ///< the deviation of a permanent overnight shift
  std::size_t split_at = 0;   ///< the second of an unadjusted two-for-one split
  bool asynchronous = false;  ///< it is the spread A - 0.8 B of two legs that trade apart; B is 3 times as volatile
};

/// A path's trades, with what is true of it.
struct market_path {
  static constexpr double level = 10'000;
  static constexpr double hedge = 0.8;

  std::vector<tick> ticks;        ///< of the symbol 0, and 1 for a second leg
  std::vector<double> efficient;  ///< the price beneath them, at each second
  double volatility = 0;  ///< the root of the efficient price's quadratic variation for a second, jumps included
  double diffusion = 0;   ///< the same without the jumps
  double mean = 0;        ///< at the end
  double last = 0;        ///< the efficient price then
};

[[nodiscard]] market_path simulate(const market& made, std::uint64_t seed);

}  // namespace tickfit::study
