#include "adapters/config/keys.hpp"

namespace tickfit {

std::vector<key_declaration> latency_keys() {
  return {};
}

}  // namespace tickfit
