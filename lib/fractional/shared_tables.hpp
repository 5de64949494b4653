#pragma once
#include "fractional/drift_table.hpp"

#include <mutex>

namespace tickfit {

/// All that a table's simulations depend on.
struct drift_table_key {
  std::string drift;
  std::vector<parameter_range> ranges;
  drift_distance distance = drift_distance::hellinger;
  bool hurst_given = false;
  bool sigma_given = false;
  drift_noise noise;
  double dt = 0;

  bool operator==(const drift_table_key&) const = default;
};

struct drift_node_law {
  stationary_run run;
  simulated_law law;
};

/// What the tables with one key have simulated. The first that needs a part makes it, and it never changes afterwards.
struct drift_simulations {
  std::mutex making;
  bool has_run = false;  ///< the next two are complete, and may be read without the lock
  drift_shocks shocks;
  std::map<std::size_t, drift_node_law> laws;

  drift_shocks shifted_shocks;  ///< the same draw with another H
  std::map<std::pair<std::size_t, std::size_t>, drift_trials> trials;
  std::map<std::size_t, drift_node_traits> traits;
};

/// Any thread may call it.
class drift_store {
public:
  /// Empty ones if the key is new. Those that no table uses any more are dropped then.
  [[nodiscard]] std::shared_ptr<drift_simulations> find(const drift_table_key& key);

  /// The one fixed draw of noise. It needs far more memory than it gives, so the threads take turns.
  [[nodiscard]] drift_shocks draw(double hurst, std::size_t dimension, std::size_t count);

private:
  std::mutex finding_;
  std::vector<std::pair<drift_table_key, std::shared_ptr<drift_simulations>>> kept_;
  std::mutex drawing_;
};

}  // namespace tickfit
