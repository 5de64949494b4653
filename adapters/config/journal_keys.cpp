#include "adapters/config/keys.hpp"

namespace tickfit {

std::vector<key_declaration> journal_keys() {
  return {
      {subject::run, "journal", "DIR", "Record every tick here, and start warm from it"},
  };
}

}  // namespace tickfit
