#include "adapters/config/keys.hpp"

namespace tickfit {

std::vector<key_declaration> security_keys() {
  return {};
}

}  // namespace tickfit
