#include "adapters/config/engine_config.hpp"
#include "adapters/config/input_config.hpp"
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

/// No one default suits both bars and ticks.
bool holds_bars(const file_set& files, const setting_list& given) {
  const auto is_bars = [](const auto& file) { return file->description().bars; };
  const auto of_bars = std::ranges::find_if(files.files(), is_bars);
  const auto of_ticks = std::ranges::find_if_not(files.files(), is_bars);
  if (of_bars != files.files().end() && of_ticks != files.files().end() && given.find("step") == nullptr) {
    throw usage_error(fmt::format("{} holds bars and {} holds ticks; give a --step, or replay them apart",
                                  (*of_bars)->description().path, (*of_ticks)->description().path));
  }
  return of_ticks == files.files().end();
}

void note_absent_legs(const engine_settings& settings, const symbol_bridge& bridge,
                      std::span<const std::string> names) {
  for (const composite_settings& each : settings.composites) {
    for (const std::string& leg : each.legs) {
      if (!bridge.has_ticked(static_cast<std::size_t>(std::ranges::find(names, leg) - names.begin())))
        note(fmt::format("  {} has no samples: its leg {} is not in the input; `inspect` lists what is",
                         printable(each.name), printable(leg)));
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

  file_set files(inputs, resolve_max_symbols(given), resolve_symbols(given));
  note_files(files);
  const bool bars = holds_bars(files, given);
  read_ahead reader(files);
  read_ahead::block block;
  reader.next(block);
  const tick_spacing spacing = spacing_of(std::span{block.ticks}.first(std::min(block.ticks.size(), ticks_per_block)));
  const engine_settings settings = resolve_engine(given, {bars, spacing.median, spacing.shortest_usual});
  std::ranges::for_each(in_words(settings), note);

  output_file out(given.text("output"));
  const std::unique_ptr<estimate_writer> writer = make_writer(format, out, given, settings);
  tally sink(*writer);
  engine estimator(settings, sink);
  symbol_bridge bridge(estimator);
  std::vector<std::string> names;
  {
    const bool prints_as_it_goes =
        format != output_format::table && given.find("output") == nullptr && isatty(STDOUT_FILENO) != 0;
    progress_bar progress(!prints_as_it_goes);
    std::uint64_t ticks = 0;
    for (bool more = true; more; more = reader.next(block)) {
      names.insert(names.end(), block.new_symbols.begin(), block.new_symbols.end());
      bridge.push(block.ticks, names);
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
  note_absent_legs(settings, bridge, names);
  if (sink.estimates == 0) note("  no series has a sample");
  if (!sink.too_fine.empty()) {
    note(fmt::format("  the step is too fine for {} series, such as {}: few steps have a tick; try a longer --step",
                     with_commas(sink.too_fine.size()), printable(sink.too_fine.front())));
  }
}

}  // namespace tickfit
