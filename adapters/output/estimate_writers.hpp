#pragma once
#include "adapters/output/output_file.hpp"
#include "tickfit/engine/estimate.hpp"
#include "tickfit/engine/settings.hpp"

#include <memory>

namespace tickfit {

/// Writes a replay's estimates. The output must outlive it.
class estimate_writer : public estimate_sink {
public:
  /// Called once, after the last estimate.
  virtual void finish() {}
};

/// A line for each estimate: the bus's payload.
[[nodiscard]] std::unique_ptr<estimate_writer> make_jsonl_writer(output_file& out, bool with_curves, bool with_closing);

/// A row for each series and sample solved, with a column for each parameter of each fit in `settings`.
[[nodiscard]] std::unique_ptr<estimate_writer> make_csv_writer(output_file& out,
                                                               std::span<const engine_settings> settings);

/// A line for each alert: the bus's payload.
[[nodiscard]] std::unique_ptr<estimate_writer> make_alert_log(output_file& out);

/// The closing estimates and the last alerts, for a person to read.
[[nodiscard]] std::unique_ptr<estimate_writer> make_table_writer(output_file& out);

}  // namespace tickfit
