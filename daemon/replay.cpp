#include "adapters/config/input_config.hpp"
#include "adapters/config/series_config.hpp"
#include "adapters/files/read_ahead.hpp"
#include "adapters/files/tick_spacing.hpp"
#include "adapters/mapping/symbol_bridge.hpp"
#include "adapters/output/estimate_writers.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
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

std::unique_ptr<estimate_writer> make_writer(output_format format, output_file& out, const setting_list& given,
                                             const engine_settings& settings) {
  if (format == output_format::jsonl) return make_jsonl_writer(out, given.on("curves"));
  return format == output_format::csv ? make_csv_writer(out, settings) : make_table_writer(out);
}

void refuse_overwriting(std::span<const file_input> inputs, const std::string& output) {
  for (const file_input& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input.path, output, absent)) {
      throw usage_error(fmt::format("--output {} would replace an input", output));
    }
  }
}

/// Passes estimates on, and keeps what the closing summary says of them.
class tally final : public estimate_sink {
public:
  explicit tally(estimate_sink& next) : next_(&next) {}

  void take(const solve_result& solve) override {
    estimates += solve.estimates.size();
    const flag_set flags = solve.estimates.front().flags;
    if (flags.has(flag::closing) && flags.has(flag::step_too_fine)) too_fine.emplace_back(solve.series);
    next_->take(solve);
  }

  std::uint64_t estimates = 0;
  std::vector<std::string> too_fine;

private:
  estimate_sink* next_;
};

}  // namespace

void replay_command(const invocation& call) {
  const auto start = std::chrono::steady_clock::now();
  const setting_list& given = call.settings;
  const output_format format = resolve_format(given);
  const std::vector<file_input> inputs = resolve_files(given, call.arguments);
  refuse_overwriting(inputs, given.text("output"));
  engine_settings settings;
  settings.max_symbols = resolve_max_symbols(given);

  file_set files(inputs, settings.max_symbols);
  const bool bars = std::ranges::all_of(files.files(), [](const auto& file) { return file->description().bars; });
  note_files(files);
  read_ahead reader(files);
  read_ahead::block block;
  reader.next(block);
  const tick_spacing spacing = spacing_of(block.ticks);
  settings.defaults = resolve_series(given, {bars, spacing.median, spacing.shortest_usual});
  note("settings: " + as_flags(settings.defaults));

  output_file out(given.text("output"));
  const std::unique_ptr<estimate_writer> writer = make_writer(format, out, given, settings);
  tally sink(*writer);
  engine estimator(settings, sink);
  symbol_bridge bridge(estimator);
  {
    const bool prints_as_it_goes =
        format != output_format::table && given.find("output") == nullptr && isatty(STDOUT_FILENO) != 0;
    progress_bar progress(!prints_as_it_goes);
    std::uint64_t ticks = 0;
    for (bool more = true; more; more = reader.next(block)) {
      bridge.add(block.new_symbols);
      bridge.push(block.ticks);
      progress.show(block.progress, ticks += block.ticks.size());
    }
  }
  estimator.finish();
  writer->finish();
  out.commit();

  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  note(fmt::format("{}, {} series, {} in {:.2f} s", counted(estimator.counts().ticks, "tick"),
                   with_commas(estimator.series_count()), counted(sink.estimates, "estimate"), elapsed.count()));
  note_irregular(files.counts(), estimator.counts());
  if (sink.estimates == 0) note("  no sample was closed: the input is shorter than one step");
  if (!sink.too_fine.empty()) {
    note(fmt::format("  the step is too fine for {} series, such as {}: few steps have a tick; try a longer --step",
                     with_commas(sink.too_fine.size()), printable(sink.too_fine.front())));
  }
}

}  // namespace tickfit
