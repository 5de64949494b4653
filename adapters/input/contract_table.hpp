#pragma once
#include "tickfit/core/tick.hpp"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tickfit {

/// Numbers the futures contracts of each series. Until `contract_joiner` has them, their ticks carry these numbers in
/// place of a symbol's, so that each contract is ordered and checked for overlap by itself.
class contract_table {
public:
  struct contract {
    symbol_id series;
    std::string name;

    auto operator<=>(const contract&) const = default;
  };

  static constexpr std::size_t max_contracts = 100'000;

  [[nodiscard]] static bool is_contract(symbol_id number) noexcept {
    return number >= first_number && number < unwanted_symbol;
  }
  /// A small index that is distinct for each symbol and each contract.
  [[nodiscard]] static std::size_t slot_of(symbol_id number) noexcept {
    return number < first_number ? 2 * std::size_t{number} : 2 * std::size_t{number - first_number} + 1;
  }

  /// Throws data_error past `max_contracts`.
  [[nodiscard]] symbol_id intern(symbol_id series, std::string_view name);
  [[nodiscard]] const contract& at(symbol_id number) const { return contracts_.at(number - first_number); }

private:
  static constexpr symbol_id first_number = 1U << 31U;

  std::vector<contract> contracts_;
  std::map<contract, symbol_id> numbers_;
};

}  // namespace tickfit
