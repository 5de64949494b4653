#pragma once
#include "adapters/input/contract_table.hpp"
#include "adapters/input/tick_source.hpp"

namespace tickfit {

/// Passes bars on, and stops where one symbol keeps having two prices for a bar, which means two series under one name.
class bar_watch final : public tick_source {
public:
  /// `source`, `symbols` and `contracts` must outlive it. `advice` ends the message of the data_error.
  bar_watch(tick_source& source, const std::vector<std::string>& symbols, const contract_table& contracts,
            std::string advice)
      : source_(&source), symbols_(&symbols), contracts_(&contracts), advice_(std::move(advice)) {}

  bool read(std::vector<tick>& ticks) override;

  /// The first few bars that had a second price, such as a correction.
  [[nodiscard]] const std::vector<std::string>& notes() const noexcept { return notes_; }

private:
  struct latest_bar {
    timestamp time = timestamp::min();
    double price = 0;
    std::uint32_t doubled = 0;  ///< a bit for each of the last bars, set if it had two prices
  };

  void see_second_price(const tick& next, latest_bar& latest);

  tick_source* source_;
  const std::vector<std::string>* symbols_;
  const contract_table* contracts_;
  std::string advice_;
  std::vector<latest_bar> latest_;  // by `contract_table::slot_of`
  std::vector<std::string> notes_;
};

}  // namespace tickfit
