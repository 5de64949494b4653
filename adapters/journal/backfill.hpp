#pragma once
#include "adapters/journal/warm_start.hpp"
#include "tickfit/engine/snapshot.hpp"

namespace tickfit {

/// Finds in a journal the samples that new settings need and the old ones did not keep: those of a new series, of a
/// longer window, or of another step.
class backfill {
public:
  /// `known` are the symbols that the journal may have. `splits` are those that the config announces.
  backfill(const engine_settings& before, const engine_settings& after, const symbol_set& known, event splits);

  [[nodiscard]] bool empty() const noexcept { return series_.empty(); }
  /// Adds the series of an earlier one that was not finished, as far as these settings still have them.
  void also_cover(const backfill& earlier);
  /// Any thread may call it. Throws a data_error if the journal cannot be read.
  [[nodiscard]] std::vector<stored_series> read(const journal_past& past) const;

private:
  [[nodiscard]] engine_settings sampling_only() const;

  engine_settings settings_;
  symbol_set series_;
  event splits_;
};

}  // namespace tickfit
