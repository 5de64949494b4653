#include "adapters/backtest/backtest_input.hpp"
#include "adapters/backtest/engine_run.hpp"
#include "adapters/config/engine_config.hpp"
#include "adapters/files/read_ahead.hpp"
#include "adapters/output/estimate_writers.hpp"
#include "adapters/text/errors.hpp"
#include "daemon/commands.hpp"
#include "daemon/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace tickfit {
namespace {

enum class output_format : std::uint8_t { table, csv, jsonl };

output_format resolve_format(const setting_list& given) {
  static constexpr auto names = std::to_array<std::string_view>({"table", "csv", "jsonl"});
  const std::string ending = lower_case(std::filesystem::path(given.text("output")).extension().string());
  const bool json_ending = ending == ".jsonl" || ending == ".ndjson" || ending == ".json";
  const output_format by_ending = ending == ".csv" ? output_format::csv
                                  : json_ending    ? output_format::jsonl
                                                   : output_format::table;
  const output_format format = given.choice<output_format>("format", names).value_or(by_ending);
  if (given.on("curves") && format != output_format::jsonl) throw usage_error("--curves needs --format jsonl");
  return format;
}

std::unique_ptr<estimate_writer> make_writer(output_format format, output_file& out, const backtest_input& input,
                                             const engine_settings& settings) {
  // A daemon publishes no closing estimates.
  if (format == output_format::jsonl) return make_jsonl_writer(out, input.given.on("curves"), !input.repeats_daemon());
  if (format == output_format::table) return make_table_writer(out);
  return make_csv_writer(out, input.repeats_daemon() ? input.daemon_settings : std::vector{settings});
}

}  // namespace

void replay_command(const invocation& call) {
  const auto start = std::chrono::steady_clock::now();
  const output_format format = resolve_format(call.settings);
  const std::unique_ptr<backtest_input> input = open_input(call.settings, call.arguments);
  const setting_list& given = input->given;
  std::ranges::for_each(input->description, note);
  const engine_settings settings = resolve_engine(given, input->traits);
  std::ranges::for_each(in_words(settings), note);

  output_file out(given.text("output"));
  const std::unique_ptr<estimate_writer> writer = make_writer(format, out, *input, settings);
  std::vector<estimate_sink*> sinks{writer.get()};
  std::optional<output_file> alerts_out;
  std::unique_ptr<estimate_writer> alerts;
  if (const setting* const path = given.find("alert_log"))
    sinks.push_back((alerts = make_alert_log(alerts_out.emplace(path->value))).get());
  engine_run run(settings, sinks);
  {
    const bool prints_as_it_goes =
        format != output_format::table && given.find("output") == nullptr && isatty(STDOUT_FILENO) != 0;
    progress_bar progress(!prints_as_it_goes);
    read_ahead reader(*input);
    for (input_event event; reader.next(event);) {
      run.feed(event);
      progress.show(event.progress, run.counts().ticks);
    }
  }
  run.finish();
  writer->finish();
  out.commit();
  if (alerts_out) alerts_out->commit();

  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  note(fmt::format("{}, {} series, {}, {} in {:.2f} s", counted(run.counts().ticks, "tick"),
                   with_commas(run.series_count()), counted(run.estimates(), "estimate"),
                   counted(run.alerts(), "alert"), elapsed.count()));
  note_irregular(input->counts(), run.counts());
  for (const std::string& line : run.advice()) note("  " + line);
}

}  // namespace tickfit
