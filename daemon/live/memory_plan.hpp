#pragma once
#include "adapters/backtest/memory_need.hpp"

namespace tickfit {

/// What a daemon's settings need, held against the memory that it has.
class memory_plan {
public:
  /// `symbols` have series already, which take `in_use`. Throws a usage_error unless there is room for them under these
  /// settings, for every series that is named, and at the start for one other.
  explicit memory_plan(const engine_settings& settings, std::span<const std::string> symbols = {},
                       std::uint64_t in_use = 0);

  /// `max_symbols`, or fewer if memory holds no more.
  [[nodiscard]] std::size_t most_symbols() const noexcept { return most_symbols_; }
  [[nodiscard]] const memory_need& need() const noexcept { return need_; }
  /// A line for each kind of series, and for all of them.
  [[nodiscard]] std::vector<std::string> in_words() const;
  /// Empty unless memory holds fewer than `max_symbols`.
  [[nodiscard]] std::optional<std::string> warning() const;

private:
  memory_need need_;
  std::uint64_t room_;
  std::size_t max_symbols_;
  std::size_t most_symbols_;
};

}  // namespace tickfit
