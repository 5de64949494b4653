#pragma once
#include "adapters/bus/tick_batch.hpp"

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace tickfit {

/// Writes one publisher's ticks as messages, with their sequence numbers.
/// Each message is valid until the next call.
class tick_encoder {
public:
  explicit tick_encoder(std::uint64_t run, std::size_t partitions = 1) : partitions_(partitions) { batch_.run = run; }

  /// Names the next symbol number.
  void add_symbol(const std::string& name);

  /// A split is an `adjust.` message, and takes no sequence number.
  [[nodiscard]] std::string_view json(const tick& one);
  [[nodiscard]] std::string_view batch(std::span<const tick> ticks, std::size_t partition = 0);
  /// Calls `send` with a batch for each partition that has any of the ticks. A symbol's partition is the
  /// CRC-32 of its name, modulo their number.
  void spread(std::span<const tick> ticks, const std::function<void(std::string_view)>& send);

private:
  struct symbol_state {
    std::string name;
    std::string topic;
    std::size_t partition;
    std::int64_t seq = 0;
    symbol_id place_in_batch = no_symbol;
  };

  struct partition_state {
    std::uint64_t sent = 0;
    std::vector<tick> waiting;
  };

  std::vector<partition_state> partitions_;
  std::vector<symbol_state> symbols_;
  tick_batch batch_;
  std::string message_;
};

}  // namespace tickfit
