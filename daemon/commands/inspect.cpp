#include "adapters/bus/status_message.hpp"
#include "adapters/input/actions.hpp"
#include "adapters/input/input_config.hpp"
#include "adapters/input/journal_ticks.hpp"
#include "adapters/input/split_ratio.hpp"
#include "adapters/input/symbol_summary.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/output/text_grid.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/settings/stored_settings.hpp"
#include "adapters/text/json_writer.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/commands/console.hpp"

#include <fmt/format.h>

namespace tickfit {
namespace {

/// A path may hold any bytes, and JSON only UTF-8.
std::string as_utf8(std::string_view text) {
  return valid_utf8(text) ? std::string(text) : printable(text, text.size());
}

double in_seconds(duration length) {
  return std::chrono::duration<double>(length).count();
}

/// To three digits, in a unit that suits it.
std::string roughly(duration length) {
  using namespace std::chrono_literals;
  for (const duration unit : std::to_array<duration>({24h, 1h, 1min, 1s, 1ms, 1us, 1ns})) {
    const double count = in_seconds(length) / in_seconds(unit);
    if (length >= unit)
      return (count < 100 ? fmt::format("{:.3g}", count) : fmt::format("{:.0f}", count)) +
             format_duration(unit).substr(1);
  }
  return "-";
}

/// How a file is read, as pairs of a name and its words.
std::vector<std::pair<std::string_view, std::string>> facts_of(const file_description& file) {
  const layout& read = file.layout;
  const bool epoch = read.time_format >= time_format::seconds && read.time_format <= time_format::nanoseconds;
  std::string times{epoch ? "epoch " : ""};
  times += time_format_names[static_cast<std::size_t>(read.time_format)];
  if (read.date_order) times += read.date_order == date_order::day_first ? ", day first" : ", month first";
  if (file.needs_date) times += ", on " + format_date(read.date);
  std::string rows{file.bars ? "bars" : "ticks"};
  if (file.bar_length != duration::zero())
    rows += fmt::format(" of {}, stamped at their start and used at their end", format_duration(file.bar_length));
  std::vector<std::pair<std::string_view, std::string>> facts{
      {"format", file.format_in_words},
      {"columns", file.columns_in_words()},
      {"time_format", file.timed ? times : "none; rows are stamped a second apart"},
      {"zone", epoch ? "UTC" : read.zone},
      {"rows", rows + (read.newest_first ? ", newest first" : "")},
  };
  if (!file.layout_name.empty()) facts.insert(facts.begin() + 1, {"layout", file.layout_name});
  if (!file.unused.empty()) facts.emplace_back("unused", file.unused_in_words());
  return facts;
}

std::vector<std::string> facts_of(const journal_ticks& journal) {
  std::vector<std::string> lines;
  for (const std::string& packed : journal.survey().settings())
    std::ranges::copy(in_words(resolve_engine(unpack_settings(packed))), std::back_inserter(lines));
  std::ranges::copy(journal.faults(), std::back_inserter(lines));
  return lines;
}

std::vector<named_count> counts_of(const input_counts& input) {
  std::vector<named_count> counts = irregular_counts(input, {});
  std::erase_if(counts, [](const named_count& each) { return each.count == 0; });
  return counts;
}

void write_summary(json_writer& json, const symbol_summary& held) {
  json.member("ticks", held.ticks);
  json.member("first_time", held.first.time);
  json.member("last_time", held.last.time);
  json.key("first_price").decimal(held.first.price);
  json.key("last_price").decimal(held.last.price);
  json.key("min_price").decimal(held.lowest);
  json.key("max_price").decimal(held.highest);
  json.key("price_step").decimal(held.price_step().value_or(NAN));
  json.key("median_gap").decimal(in_seconds(held.median_gap()));
  json.key("longest_gap").decimal(in_seconds(held.longest_gap));
  json.member("equal_times", held.equal_times);
  json.member("unchanged", held.unchanged);
  json.member("nonpositive", held.nonpositive);
  json.member("late", held.late);
  json.member("crossed", held.skipped.crossed);
  json.member("no_price", held.skipped.no_price);
  json.member("malformed", held.skipped.malformed);
}

void write_files(json_writer& json, const file_set& files) {
  for (const auto& file : files.files()) {
    json.break_line();
    json.object([&] {
      json.member("path", as_utf8(file->description().path));
      for (const auto& [name, words] : facts_of(file->description())) json.member(name, as_utf8(words));
      json.member("records", file->counts().records);
      for (const named_count& each : counts_of(file->counts())) json.member(each.name, each.count);
    });
  }
  for (const auto& journal : files.journals()) {
    json.break_line();
    json.object([&] {
      json.member("path", as_utf8(journal->survey().folder().string()));
      json.member("format", "journal");
      json.key("notes").array(facts_of(*journal), [&](const std::string& line) { json.value(as_utf8(line)); });
    });
  }
}

void write_splits(json_writer& json, const file_set& files, std::span<const possible_split> splits) {
  for (const possible_split& each : splits) {
    json.break_line();
    json.object([&] {
      json.member("date", format_date(each.date));
      json.member("symbol", files.symbols()[each.symbol]);
      json.key("ratio").decimal(each.ratio);
    });
  }
}

std::string as_json(const file_set& files, std::span<const symbol_summary> summaries,
                    std::span<const possible_split> splits) {
  std::string out;
  json_writer json(out);
  json.object([&] {
    json.key("files").array([&] { write_files(json, files); });
    json.break_line();
    json.key("series").object([&] {
      for (std::size_t i = 0; i < summaries.size(); ++i) {
        if (summaries[i].ticks == 0) continue;
        json.break_line();
        json.key(files.symbols()[i]).object([&] { write_summary(json, summaries[i]); });
      }
    });
    json.break_line();
    json.key("possible_splits").array([&] { write_splits(json, files, splits); });
  });
  return out + '\n';
}

std::vector<std::string> series_row(const std::string& symbol, const symbol_summary& held) {
  std::vector<std::string> notes;
  for (const auto& [count, what] : {std::pair{held.skipped.malformed, "malformed"},
                                    {held.skipped.no_price, "with no price"},
                                    {held.late, "late"},
                                    {held.skipped.crossed, "crossed"},
                                    {held.nonpositive, "at or below 0"}}) {
    if (count > 0) notes.push_back(fmt::format("{} {}", with_commas(count), what));
  }
  const std::optional<double> step = held.price_step();
  return {printable(symbol),
          short_time(held.first.time),
          short_time(held.last.time),
          with_commas(held.ticks),
          roughly(held.median_gap()),
          roughly(held.longest_gap),
          rounded(held.lowest, 0),
          rounded(held.highest, 0),
          step ? rounded(*step, 0) : "-",
          fmt::format("{:.0f}%", 100 * static_cast<double>(held.unchanged) / static_cast<double>(held.ticks)),
          fmt::format("{}", fmt::join(notes, ", "))};
}

std::string as_table(const file_set& files, std::span<const symbol_summary> summaries) {
  std::string text;
  for (const auto& file : files.files()) {
    std::vector<std::vector<std::string>> rows;
    for (const auto& [name, words] : facts_of(file->description())) rows.push_back({fmt::format("  {}", name), words});
    rows.push_back({"  records", with_commas(file->counts().records)});
    for (const named_count& each : counts_of(file->counts()))
      rows.push_back({"", fmt::format("{} {}", with_commas(each.count), each.meaning)});
    for (const std::string& example : file->counts().examples) rows.push_back({"", example});
    text += fmt::format("{}\n{}\n", printable(file->description().path), aligned(rows, 2));
  }
  for (const auto& journal : files.journals()) {
    text += fmt::format("{}: a journal\n  {}\n\n", printable(journal->survey().folder().string()),
                        fmt::join(facts_of(*journal), "\n  "));
  }
  std::vector<std::vector<std::string>> rows{
      {"symbol", "first (UTC)", "last", "ticks", "median", "longest", "lowest", "highest", "price", "same"},
      {"", "", "", "", "gap", "gap", "", "", "step", "price"}};
  for (std::size_t i = 0; i < summaries.size(); ++i) {
    if (summaries[i].ticks > 0) rows.push_back(series_row(files.symbols()[i], summaries[i]));
  }
  text += aligned(rows, 3);
  if (const std::uint64_t repeated = files.counts().overlapping; repeated > 0)
    text += counted(repeated, "tick") + " that another file repeats, left out\n";
  if (const std::uint64_t others = files.counts().other_contract; others > 0)
    text += counted(others, "tick") + " of a contract other than the front one, left out\n";
  return text;
}

/// In the form that --actions reads.
std::string as_actions(const file_set& files, std::span<const possible_split> splits) {
  if (splits.empty()) return "";
  std::string text =
      "\n# Possible splits, for --actions. Make the ratio 1 where the move was real.\ndate,symbol,ratio\n";
  for (const possible_split& each : splits) {
    text += format_date(each.date) + ',';
    append_csv_text(text, printable(files.symbols()[each.symbol]));
    text += fmt::format(",{}\n", format_split_ratio(each.ratio));
  }
  return text;
}

}  // namespace

void inspect_command(const invocation& call) {
  const setting_list& given = call.settings;
  const bool json = given.get(keys().inspect_as_json);
  std::vector<file_input> inputs = resolve_files(given, call.arguments);
  for (file_input& input : inputs) input.options.keep_stamps = true;
  file_set files(inputs, given.get(keys().max_symbols), {}, resolve_span(given));
  split_search splits(files, read_actions(given));
  const std::vector<symbol_summary> summaries = summarise(files, splits);
  output_file out("");
  out.buffer() =
      json ? as_json(files, summaries, splits.found()) : as_table(files, summaries) + as_actions(files, splits.found());
  out.commit();
}

}  // namespace tickfit
