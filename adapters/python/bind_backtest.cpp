#include "adapters/backtest/backtest.hpp"
#include "adapters/input/data_frame.hpp"
#include "adapters/output/file_endings.hpp"
#include "adapters/output/score_text.hpp"
#include "adapters/pages/report_writer.hpp"
#include "adapters/python/bindings.hpp"
#include "adapters/python/row_arrays.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/text/errors.hpp"

#include <cstring>

namespace tickfit::python {
namespace {

/// The part of a backtest that falls to one of `count` tasks.
struct task_part {
  std::vector<std::size_t> variants;
  std::size_t series_place = 0;
  std::size_t series_count = 1;
};

/// Variants are dealt out first, then the series of each. Scores need all variants of a series in one task.
task_part part_of(std::size_t place, std::size_t count, std::size_t variants, bool scored) {
  const std::size_t groups = scored ? 1 : std::min(count, variants);
  const std::size_t group = place % groups;
  task_part part{{}, place / groups, (count - group + groups - 1) / groups};
  for (std::size_t each = group; each < variants; each += groups) part.variants.push_back(each);
  return part;
}

/// One task's work, which needs no GIL.
struct finished_task final : result_consumer {
  finished_task(backtest_input& input, std::size_t place, std::size_t count, bool scored)
      : variants(resolve_variants(input.given, input.traits)), part(part_of(place, count, variants.size(), scored)),
        columns(all_settings(input, variants), input.given, variants.front().tags), description(input.description),
        daily(input.traits.daily) {
    if (const setting* const path = input.given.find(keys().report)) {
      if (count > 1) path->refuse("a report cannot be shared out over a cluster; leave out the client");
      require_text_ending(*path);
      report.emplace(path->value, variants);
    }
    std::ranges::copy(in_words(variants.front().settings, input.traits), std::back_inserter(description));
    std::vector<variant> own;
    own.reserve(part.variants.size());
    for (const std::size_t each : part.variants) own.push_back(variants[each]);
    while (tables.size() < own.size()) tables.emplace_back(columns);
    summary = run_backtest(input, own, *this,
                           {.scored = scored || report,
                            .share = part.series_place,
                            .shares = part.series_count,
                            .with_extent = report.has_value(),
                            .with_alerts = false});
    if (report) report->commit(input, summary);
  }

  void prepare(const solve_result& solve, result& made, std::string& text) const override {
    if (report) report_writer::prepare(solve, made);
    if (!solve.repeats) packed_row::append(text, columns, solve);
  }
  [[nodiscard]] fit_use use_of(const series_info& series, std::size_t place) const override {
    return report ? fit_use{} : columns.use_of(series, place);
  }

  void take(const result& made, std::string_view text) override {
    tables[made.variant].take(made, text);
    if (report) report->take(made);
    signals.check();
  }
  void end_round(std::optional<double> progress, std::uint64_t /*ticks*/) override {
    for (row_arrays& each : tables) each.expect_more(progress.value_or(0));
    signals.check();
  }
  void while_waiting() override { signals.check(); }

  std::vector<variant> variants;
  task_part part;
  estimate_columns columns;
  std::vector<std::string> description;
  bool daily;
  std::optional<report_writer> report;
  std::deque<row_arrays> tables;  // by the part's variants
  backtest_summary summary;
  signal_watch signals;
};

static_assert(std::is_trivially_copyable_v<forecast_record>);

py::dict packed(const forecast_records& records) {
  py::dict by_series;
  for (const auto& [name, record] : records)
    by_series[py::str(name)] = py::bytes(reinterpret_cast<const char*>(&record), sizeof record);
  return by_series;
}

py::dict to_python(finished_task& task) {
  static constexpr auto kinds = std::to_array<std::string_view>({"text", "time", "count", "number"});
  py::list columns;
  for (const auto& [name, holds] : task.columns.all())
    columns.append(py::make_tuple(name, kinds[static_cast<std::size_t>(holds)]));
  py::list tags;
  for (const variant& each : task.variants) tags.append(each.tags);
  py::list tables;
  for (std::size_t i = 0; i < task.tables.size(); ++i) {
    row_arrays& rows = task.tables[i];
    py::dict table;
    table["variant"] = task.part.variants[i];
    py::list cells;
    for (row_arrays::column& each : rows.columns) {
      const bool is_number = each.holds == estimate_columns::kind::number;
      cells.append(is_number ? py::object(to_array(std::move(each.numbers)))
                             : py::object(to_array(std::move(each.integers))));
    }
    table["cells"] = cells;
    table["labels"] = rows.labels;
    table["positions"] = to_array(std::move(rows.positions));
    table["by_session"] = to_array(std::move(rows.by_session));
    py::list alerts;
    for (const result& each : rows.alerts) alerts.append(py::make_tuple(each.position, to_dict(*each.alert)));
    table["alerts"] = alerts;
    table["records"] = task.summary.scores.empty() ? py::dict() : packed(task.summary.scores[i]);
    tables.append(table);
  }
  py::dict result;
  result["columns"] = columns;
  result["daily"] = task.daily;
  result["tags"] = tags;
  result["tables"] = tables;
  result["description"] = to_texts(task.description);
  // As in the command, they are the first variant's.
  result["notes"] = task.part.variants.front() == 0 ? to_texts(task.summary.notes) : py::list();
  return result;
}

py::dict run_task(const std::vector<std::string>& paths, const std::vector<data_frame*>& frames, const keywords& given,
                  bool scored, std::size_t place, std::size_t count) {
  if (place >= count) throw usage_error("a task's place must be below their count");
  std::optional<finished_task> task;
  {
    const py::gil_scoped_release released;
    task.emplace(*open_input(settings_of(given, caller::replay), paths, frames), place, count, scored);
  }
  return to_python(*task);
}

std::string scores_csv(const std::vector<sweep_tags>& tags,
                       const std::vector<std::map<std::string, std::string>>& all) {
  std::vector<variant> variants(tags.size());
  std::vector<forecast_records> records(tags.size());
  for (std::size_t i = 0; i < tags.size(); ++i) {
    variants[i].tags = tags[i];
    for (const auto& [name, bytes] : all.at(i)) {
      if (bytes.size() != sizeof(forecast_record)) throw data_error("a worker has another version of tickfit");
      std::memcpy(&records[i][name], bytes.data(), bytes.size());
    }
  }
  return ranked_scores{rank_variants(records), variants}.as_csv();
}

}  // namespace

void bind_backtest(py::module_& module) {
  module.def("run_task", run_task);
  module.def("scores_csv", scores_csv);
}

}  // namespace tickfit::python
