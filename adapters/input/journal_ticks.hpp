#pragma once
#include "adapters/input/tick_source.hpp"
#include "adapters/journal/journal_index.hpp"
#include "tickfit/core/symbol_table.hpp"

namespace tickfit {

/// A journal read as a file: its ticks alone.
class journal_ticks final : public tick_source {
public:
  /// `symbols` must outlive it.
  journal_ticks(const std::string& folder, time_span span, symbol_table& symbols)
      : survey_(folder, span), records_(survey_.records()), symbols_(&symbols) {}

  bool read(std::vector<tick>& ticks) override;

  [[nodiscard]] const journal_index& survey() const noexcept { return survey_; }
  [[nodiscard]] std::vector<std::string> faults() const { return survey_.faults(records_); }

private:
  journal_index survey_;
  record_reader records_;
  symbol_table* symbols_;
  journal_record record_;
};

}  // namespace tickfit
