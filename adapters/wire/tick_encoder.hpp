#pragma once
#include "adapters/wire/tick_batch.hpp"

#include <span>
#include <string>
#include <vector>

namespace tickfit {

/// Writes one publisher's ticks as messages, with their sequence numbers.
/// Each message is valid until the next call.
class tick_encoder {
public:
  explicit tick_encoder(std::uint64_t run) { batch_.run = run; }

  /// Names the next symbol number.
  void add_symbol(const std::string& name);

  [[nodiscard]] std::string_view json(const tick& one);
  [[nodiscard]] std::string_view batch(std::span<const tick> ticks);

private:
  struct symbol_state {
    std::string name;
    std::string topic;
    std::int64_t seq = 0;
    symbol_id place_in_batch = no_symbol;
  };

  std::vector<symbol_state> symbols_;
  tick_batch batch_;
  std::string message_;
};

}  // namespace tickfit
