#include "fractional/shared_tables.hpp"

namespace tickfit {

std::shared_ptr<drift_store> make_drift_store() {
  return std::make_shared<drift_store>();
}

std::shared_ptr<drift_simulations> drift_store::find(const drift_table_key& key) {
  const std::scoped_lock lock(finding_);
  for (const auto& [known, simulations] : kept_) {
    if (known == key) return simulations;
  }
  std::erase_if(kept_, [](const auto& each) { return each.second.use_count() == 1; });
  return kept_.emplace_back(key, std::make_shared<drift_simulations>()).second;
}

drift_shocks drift_store::draw(double hurst, std::size_t dimension, std::size_t count) {
  constexpr std::uint64_t table_seed = 0x7461626C65;
  const std::scoped_lock lock(drawing_);
  return draw_shocks(hurst, dimension, count, table_seed);
}

}  // namespace tickfit
