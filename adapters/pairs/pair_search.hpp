#pragma once
#include "adapters/pairs/sampled_universe.hpp"
#include "adapters/pairs/walk_forward.hpp"

namespace tickfit {

inline constexpr double basis_points = 1e4;  ///< in a whole

/// The settings of a series that say how a universe is sampled. A search takes these and no other.
[[nodiscard]] std::vector<const any_key*> sampling_keys();

/// What `tickfit pairs` finds: a scan of the newest window, and the walk forward if one is asked for.
struct pair_search {
  /// The arguments are those of `open_input`. `between_jobs` is called now and then on this thread, and may throw.
  pair_search(const setting_list& config, std::span<const std::string> arguments,
              std::span<data_frame* const> frames = {}, const std::function<void()>& between_jobs = {});

  setting_list given;                    ///< the user's settings, over a journal's
  std::vector<std::string> paths;        ///< of every input
  std::vector<std::string> description;  ///< how the input was read, in lines, and in the last how it was sampled
  series_settings sampling;
  walk_plan plan;  ///< its period is 0 if there is no walk
  sampled_universe sampled;

  row_range window;
  std::size_t tested = 0;
  std::size_t under_5_percent = 0;  ///< in the first stage
  std::size_t passed = 0;
  std::vector<scanned_pair> ranked;  ///< at most --top
  std::optional<walk_record> walk;

private:
  void scan_newest(const job_runner& run);
};

}  // namespace tickfit
