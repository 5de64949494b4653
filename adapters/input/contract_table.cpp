#include "adapters/input/contract_table.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

namespace tickfit {

symbol_id contract_table::intern(symbol_id series, std::string_view name) {
  const symbol_id next = first_number + static_cast<symbol_id>(contracts_.size());
  const auto [found, is_new] = numbers_.try_emplace({series, std::string(name)}, next);
  if (is_new) contracts_.push_back(found->first);
  if (contracts_.size() > max_contracts)
    throw data_error("the column of --contract names more than " + counted(max_contracts, "contract"));
  return found->second;
}

}  // namespace tickfit
