#pragma once
#include <memory>

namespace tickfit {

/// Holds the tables of the distance method, so that estimators with the same settings simulate them once. Those
/// estimators may be on different threads, and each gives the same bits as it would alone.
class drift_store;

[[nodiscard]] std::shared_ptr<drift_store> make_drift_store();

}  // namespace tickfit
