#pragma once
#include "adapters/settings/sweep_config.hpp"
#include "adapters/output/text_output.hpp"
#include "tickfit/engine/estimate.hpp"

#include <memory>

namespace tickfit {

/// Writes the results of one variant of a backtest, tagged with its swept settings. The output must outlive it.
class estimate_writer : public estimate_sink {
public:
  /// Called once, after the last estimate.
  virtual void finish() {}
};

/// A line for each estimate: the bus's payload.
[[nodiscard]] std::unique_ptr<estimate_writer> make_jsonl_writer(text_output& out, const sweep_tags& tags,
                                                                 bool with_curves, bool with_closing);

/// A row for each series and sample solved, with a column for each parameter of each fit in `settings`.
[[nodiscard]] std::unique_ptr<estimate_writer>
make_csv_writer(text_output& out, const sweep_tags& tags, std::span<const engine_settings> settings, bool with_header);

/// A line for each alert: the bus's payload.
[[nodiscard]] std::unique_ptr<estimate_writer> make_alert_log(text_output& out, const sweep_tags& tags);

/// The closing estimates and the last alerts, for a person to read, under a heading.
[[nodiscard]] std::unique_ptr<estimate_writer> make_table_writer(text_output& out, std::string heading);

}  // namespace tickfit
