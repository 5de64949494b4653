#pragma once
#include "adapters/input/flat_numbers.hpp"
#include "tickfit/core/symbol_table.hpp"

#include <optional>

namespace tickfit {

/// A short cut for the commonest message of tickfit's own layout: `tick.AAPL {"time":1767261600,"price":1.5,"seq":7}`,
/// of a known symbol, with a whole epoch time, and perhaps no `seq`. It reads what `record_decoder` would, or declines.
class plain_ticks {
public:
  struct reading {
    timestamp time;
    double price = 0;
    symbol_id symbol = no_symbol;
    std::optional<std::uint64_t> seq;
  };

  plain_ticks();

  /// Eight bytes past the message must be readable. False if it declines.
  [[nodiscard]] bool read(std::string_view message, const symbol_table& symbols, reading& out) const noexcept;

private:
  flat_numbers members_;
};

}  // namespace tickfit
