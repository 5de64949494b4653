#pragma once
#include "tickfit/diffusion/lag_table.hpp"

#include <span>
#include <vector>

namespace tickfit {

class state_archive;

/// A table for each of the lags 1, 4, 16, ..., 1024 that the window can bear. All have the same rows.
class lag_ladder {
public:
  static constexpr std::size_t max_lag = 1024;
  static constexpr std::size_t max_tables = 6;

  explicit lag_ladder(const window_options& options);

  void advance(const sample_ring& ring) noexcept;
  void rebuild(const sample_ring& ring) noexcept;

  /// How many of the tables the samples so far can bear.
  [[nodiscard]] static std::size_t rungs(const sample_ring& ring) noexcept;
  /// One of those, caught up. The shortest lag comes first.
  [[nodiscard]] const lag_table& table(const sample_ring& ring, std::size_t rung) const noexcept;
  /// All of those, which costs more.
  [[nodiscard]] std::span<const lag_table> tables(const sample_ring& ring) const noexcept;
  /// For its grid alone.
  [[nodiscard]] const lag_table& first_table() const noexcept { return tables_.front(); }

  void exchange_state(state_archive& archive);

private:
  void place_rows(const sample_ring& ring) noexcept;
  void watch_levels(const sample_ring& ring, std::uint64_t first, std::size_t count, int sign) noexcept;

  std::vector<lag_table> tables_;
  robust_scale levels_;
  scale_watch level_watch_;
  window_cursor level_cursor_{0};
  placement_schedule schedule_;
  block_clock clock_;
};

}  // namespace tickfit
