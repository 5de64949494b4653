#pragma once
#include "adapters/settings/setting_list.hpp"
#include "adapters/text/time_options.hpp"
#include "adapters/text/time_text.hpp"
#include "tickfit/engine/settings.hpp"

#include <array>

// The descriptor of every setting. To add one, give it a line in `key_table` and read it with
// `config.get(keys().name)`. A `member_key` needs no reading: it fills its member of `series_settings`.
namespace tickfit {

namespace tables {
using enum scope::bit;
inline constexpr table_kind records{"records", false, records_table, config | layout_file | inputs_table | feeds_table};
inline constexpr table_kind inputs{"inputs", false, inputs_table, config};
inline constexpr table_kind feeds{"feeds", false, feeds_table, config};
inline constexpr table_kind series{"series", true, series_table, config};
inline constexpr table_kind groups{"groups", true, groups_table, config};
inline constexpr table_kind spreads{"spreads", true, spreads_table, config};
inline constexpr std::array all{records, inputs, feeds, series, groups, spreads};
/// Those that say what is estimated, in the order in which a journal keeps them.
inline constexpr std::array of_engine{series, spreads, groups};
}  // namespace tables

namespace key_parts::inline groups {
using enum scope::bit;
inline constexpr std::uint32_t of_engine = config | journal | load_daemon | python_engine | python_replay;
inline constexpr std::uint32_t of_input = config | layout_file | inputs_table | feeds_table | restart;
inline constexpr std::uint32_t of_daemon = config | restart | load_daemon | load_flag;
inline constexpr std::string_view input_heading = "Reading the input (in a file, recognised unless given)";

inline constexpr key_group series{"series", of_engine | series_table | groups_table | spreads_table | sweep, "Series"};
inline constexpr key_group symbols{"symbols", of_engine, "Series"};
inline constexpr key_group fit_options{"fit options", python_fit | python_engine | python_replay, "Series"};
inline constexpr key_group composite{"composite", groups_table | spreads_table | journal};
inline constexpr key_group spread{"spread", spreads_table | journal};
inline constexpr key_group limits{"limits", of_engine};
inline constexpr key_group estimates{"estimates", config | journal | restart | load_daemon};
inline constexpr key_group fields{"fields", of_input | records_table | python_replay, input_heading};
inline constexpr key_group reading{"input", of_input | python_replay, input_heading};
inline constexpr key_group record{"record", of_input | records_table};
inline constexpr key_group layout{"layout", of_input};
inline constexpr key_group file{"file", inputs_table};
inline constexpr key_group span{"span", config | python_replay};
inline constexpr key_group actions{"actions", config | python_replay | restart};
inline constexpr key_group feed{"feed", config | layout_file | feeds_table | restart};
inline constexpr key_group threads{"threads", of_daemon | python_replay};
inline constexpr key_group run{"run", of_daemon};
inline constexpr key_group security{"security", config | restart};
inline constexpr key_group replay{"replay", config | python_replay};
inline constexpr key_group pairs{"pairs"};
inline constexpr key_group inspect{"inspect"};
inline constexpr key_group publish{"publish"};
inline constexpr key_group watch{"watch"};
inline constexpr key_group simulate{"simulate"};
inline constexpr key_group latency{"latency"};
}  // namespace key_parts::inline groups
namespace groups = key_parts::groups;

/// In the order of `transform`.
inline constexpr auto transform_names =
    std::to_array<std::string_view>({"level", "log", "return", "abs-return", "velocity"});
/// The largest size that a simulation's settings may have.
inline constexpr double largest_simulated = 1e30;
inline constexpr double highest_load_rate = 30e6;
inline constexpr std::size_t most_threads = 256;

/// What `key_table` is written with.
namespace key_parts {
using namespace std::chrono_literals;

/// A setting that is one member of `series_settings`, whose initial value is the default.
template <class Value> struct member_key : typed_key<Value> {
  /// `write` gives a value as its flag takes it; a switch needs none.
  member_key(key_spec spec, Value series_settings::* member, value_reader<Value> reader,
             std::function<std::string(const Value&)> write = {}, int print_rank = INT_MAX)
      : typed_key<Value>(std::move(spec), std::move(reader)) {
    this->binding.print_rank = print_rank;
    this->binding.read = [this, member](const setting_list& from, const input_traits&, series_settings& settings) {
      settings.*member = from.get(*this, settings.*member);
    };
    this->binding.print = [this, member, write = std::move(write)](const series_settings& settings) -> std::string {
      if (settings.*member == series_settings{}.*member) return {};
      return ' ' + this->flag() + (write ? ' ' + write(settings.*member) : "");
    };
  }
};

// Settings that depend on each other, or that fill several members, have functions in series_config.cpp.
series_reader read_fit, read_step, read_window, read_every, read_refit, read_dt, read_max_gap, read_alert, read_mute,
    read_hours, read_options;
series_printer print_fit, print_step, print_window, print_every, print_refit, print_dt, print_max_gap, print_alert,
    print_mute, print_options;

// Readers of values within [least, most].
inline value_reader<std::uint64_t> count(std::uint64_t least, std::uint64_t most) {
  return [=](const setting& text) { return text.count(least, most); };
}
inline value_reader<double> number(double least, double most) {
  return [=](const setting& text) { return text.number(least, most); };
}
inline value_reader<duration> length(duration least, duration most) {
  return [=](const setting& text) { return text.length(least, most); };
}

[[nodiscard]] std::string short_name(const setting& text);
[[nodiscard]] std::string usual_fits();

/// Reads one of the words as the value at its index.
template <class Value = std::size_t> [[nodiscard]] value_reader<Value> one_of(std::vector<std::string_view> words) {
  return [words = std::move(words)](const setting& text) { return static_cast<Value>(text.choice(words)); };
}

inline constexpr key_group series_list = series.with(list);
inline constexpr key_group of_arrays = series.with(python_fit);
inline constexpr key_group replay_file = replay.without(python_replay).with(output_file);
/// What a daemon in service holds, which the one that `latency` starts must leave alone.
inline constexpr key_group in_service = run.without(load_daemon | load_flag);
inline constexpr std::string_view insecure_bind_help = "Let a socket with no allow-list bind off loopback";

struct simulate_keys {
  any_key ticks{{simulate, "simulate.ticks", "N", "How many ticks ({})", "10000"}};
  count_key seed{{simulate, "simulate.seed", "N", "The same seed gives the same path ({})", "1"}, count(0, UINT64_MAX)};
  text_key symbol{{simulate, "simulate.symbol", "NAME", "The symbol ({}); for several, SIM1, SIM2, ...", "SIM"}};
  any_key start{{simulate, "simulate.start", "TIME", "The first tick's time ({})", "2026-01-01T00:00:00Z"}};
  length_key step{{simulate, "simulate.step", "1s", "The time between ticks (1s; 1ms for second-order)"},
                  length(1ns, longest_step)};
  value_reader<double> size = number(0, largest_simulated);
  value_reader<double> level = number(-largest_simulated, largest_simulated);
  number_key kappa{{simulate, "simulate.kappa", "RATE", "The rate of reversion, per second (0.01)"}, size};
  number_key mean{{simulate, "simulate.mean", "PRICE", "The mean, or where a random walk starts (100)"}, level};
  number_key sigma{
      {simulate, "simulate.sigma", "SIZE", "The noise over one second (0.05); for pearson, the least noise"}, size};
  number_key lambda{
      {simulate, "simulate.lambda", "RATE", "pearson: the squared noise gains this times (X - centre)² (kappa / 5)"},
      size};
  number_key centre{{simulate, "simulate.centre", "PRICE", "pearson: where the noise is least (the mean)"}, level};
  number_key drift{
      {simulate.with(list), "simulate.drift", "B,...", "linear: the drift matrix, row by row (-0.02,0.01,0.01,-0.03)"},
      level};
  number_key intercept{
      {simulate.with(list), "simulate.intercept", "A,...", "linear: the drift at zero (such that each mean is --mean)"},
      level};
  number_key hurst{
      {simulate, "simulate.hurst", "H", "fgn, fbm, fou, kou, drift: the Hurst index, between 0 and 1 ({})", "0.7"},
      number(0.001, 0.999)};
  number_key friction{{simulate, "simulate.friction", "RATE", "kou: the friction over the mass ({})", "0.01"}, size};
  number_key d{{simulate, "simulate.d", "D", "arfima: the memory, between -0.5 and 0.5 ({})", "0.3"},
               number(-0.499, 0.499)};
  any_key formula{
      {simulate, "simulate.formula", "TEXT", "drift: a formula in x, or two in x1 and x2 with a comma between"}};
  any_key parameters{
      {simulate.with(list), "simulate.parameters", "NAME=X,...", "drift: values for up to two names in the formula"}};
  number_key bounce{{simulate, "simulate.bounce", "SIZE", "Each print is this far above or below the price ({})", "0"},
                    size};
  number_key bad_prints{
      {simulate, "simulate.bad_prints", "SHARE", "The share of prints that are wild, such as 0.01 ({})", "0"},
      number(0, 1)};
  number_key bad_size{{simulate, "simulate.bad_size", "SIZE", "How far off those are (10 ordinary steps)"}, size};
  number_key price_step{{simulate, "simulate.price_step", "SIZE", "Round prints to a multiple of this (no rounding)"},
                        size};
  text_key output{{simulate, "simulate.output", "FILE", "Write here instead of to standard output"}};
};

struct pairs_keys {
  number_key fdr{{pairs, "pairs.fdr", "SHARE", "The share of the picks that may be false ({})", "0.1"},
                 number(1e-9, 1)};
  any_key top{{pairs, "pairs.top", "N|all", "List, emit and follow at most this many pairs ({})", "20"}};
  any_key lags{{pairs, "pairs.lags", "N", "Lagged steps in the first stage's regressions ({})", "1"}};
  any_key walk_forward{
      {pairs, "pairs.walk_forward", "N|1h", "Pick on each window, and follow the picks for this many samples"}};
  any_key cost{{pairs, "pairs.cost", "0.02|10bp", "A round trip's cost, in price or basis points ({})", "10bp"}};
  choice_key format{{pairs, "pairs.format", "NAME", "table, csv or jsonl (by the ending of --output, else table)"},
                    one_of({"table", "csv", "jsonl"})};
  text_key emit{{pairs.with(output_file), "pairs.emit", "FILE.toml", "Write the picks as a config for run and replay"}};
};

struct watch_keys {
  text_key connect{{watch, "watch.connect", "ENDPOINT", "The daemon's --publish endpoint (tcp://127.0.0.1:5556)"}};
  any_key fit{{watch.with(list), "watch.fit", "A,B", "Show only these fits"}};
  typed_key<bool> as_table{{watch, "watch.format", "NAME", "table or jsonl (table on a terminal)"},
                           one_of<bool>({"jsonl", "table"})};
  typed_key<std::optional<duration>> limit{{watch, "watch.for", "10s", "Stop after this long"},
                                           length(1ms, 24h * 3650)};
  any_key server_key{{watch, "watch.server_key", "FILE", "CURVE: the daemon's public key"}};
};

struct latency_keys {
  number_key rate{{latency, "latency.rate", "N", "Ticks to send each second ({})", "100000"},
                  number(1, highest_load_rate)};
  length_key timed{{latency, "latency.for", "10s", "How long to time the daemon, and then the forwarder ({})", "10s"},
                   length(10ms, 24h)};
  length_key warm_up{{latency, "latency.warm_up", "1s", "Untimed load before that ({})", "1s"}, length(0s, 1h)};
  typed_key<bool> batches{{latency, "latency.wire", "FORM", "json or batch ({})", "json"},
                          one_of<bool>({"json", "batch"})};
  count_key series{{latency, "latency.series", "N", "How many symbols to simulate ({})", "100"}, count(1, 100'000)};
  length_key spacing{{latency, "latency.spacing", "10ms", "Event time between a simulated symbol's ticks ({})", "10ms"},
                     length(100us, 24h)};
  any_key measure{{latency.with(list), "latency.measure", "A,B*", "Time only these series; the others are load (all)"}};
  switch_key search{{latency, "latency.search", "", "Find the highest rate sustained (on; --search=false)", "true"}};
  typed_key<std::optional<duration>> max_p99{
      {latency, "latency.max_p99", "500us", "Exit with 1 if p99 is over this, or anything is lost or shed"},
      length(1ns, 1h)};
  typed_key<bool> as_json{{latency, "latency.format", "NAME", "table or json ({})", "table"},
                          one_of<bool>({"table", "json"})};
  any_key journal{{latency, "latency.journal", "DIR", "Give the daemon a journal, in this new or empty folder (none)"}};
  any_key threads{{latency, "latency.threads", "N", "Give the daemon this many threads"}};
  text_key http{{latency, "latency.http", "HOST:PORT", "Have the daemon serve HTTP here ({})", "off"}};
  any_key daemon{
      {latency.with(list), "latency.daemon", "FLAG=X", "Give the daemon another flag of run, such as stale-after=1s"}};
  any_key connect{{latency, "latency.connect", "ENDPOINT", "Load a running daemon: its --publish endpoint"}};
  any_key bind{{latency, "latency.bind", "ENDPOINT", "With --connect: the --feed endpoint that it connects to"}};
  any_key send_to{{latency, "latency.send_to", "ENDPOINT", "With --connect: its --feed-bind endpoint"}};
  any_key server_key{
      {latency, "latency.server_key", "FILE", "CURVE on --connect and --send-to: the daemon's public key"}};
  switch_key insecure_bind{{latency, "latency.insecure_bind", "", "Let --bind be off loopback"}};
};

/// The keys of a group appear in --help in this order.
struct key_table {
  any_key fit{{of_arrays.with(list), "fit", "A,B", "The fits to run ({})", usual_fits()}, {read_fit, print_fit, 1}};
  any_key step{{series, "step", "1s|tick|session",
                "The sampling clock, or a sample for each tick or trading day (1s, or as the file has it)"},
               {read_step, print_step, 2}};
  steps_key window{
      {series, "window", "1h|N|all", "Samples in a window (3600 on a clock, else 1000); all is for replay"},
      min_bars,
      max_window,
      {read_window, print_window, 3}};
  steps_key every{{series, "every", "10s|N|session", "Steps between solves (30; 1 for bars and sessions)"},
                  1,
                  UINT32_MAX,
                  {read_every, print_every, 4}};
  steps_key refit{
      {series, "refit", "N", "Bars between refits of the slow parameters (1% of the window; 1 with --every)"},
      1,
      max_window,
      {read_refit, print_refit, 4}};
  member_key<tickfit::transform> transform{
      {of_arrays, "transform", "NAME", "level, log, return, abs-return or velocity (level)"},
      &series_settings::transform,
      one_of<tickfit::transform>({transform_names.begin(), transform_names.end()}),
      [](tickfit::transform kind) { return std::string(transform_names[static_cast<std::size_t>(kind)]); },
      7};
  any_key dt{{of_arrays, "dt", "1/252", "The length of a step in your unit of time"}, {read_dt, print_dt, 8}};
  any_key unit{{of_arrays, "unit", "NAME", "The unit of time, such as minute, day or year (s; day for sessions)"}};
  member_key<bool> bars{
      {of_arrays, "bars", "", "The rows are bars, free of quote noise (replay tells by itself; --bars=false)"},
      &series_settings::bars,
      &setting::on,
      {},
      5};
  steps_key max_gap{{series, "max_gap", "1m|N", "The longest silence that is not a break (64 steps; for bars, 30m)"},
                    1,
                    longest_max_gap,
                    {read_max_gap, print_max_gap, 9}};
  member_key<bool> stagger{{series, "stagger", "", "Spread the series' solves over the --every interval"},
                           &series_settings::stagger,
                           &setting::on,
                           {},
                           6};
  member_key<std::optional<duration>> mark{
      {series, "mark", "1s", "Hold each new price against the latest estimate, at most this often"},
      &series_settings::mark,
      length(0s, longest_step),
      [](const std::optional<duration>& least) { return format_duration(least.value_or(0s)); },
      10};
  any_key alert{{series_list, "alert", "RULE", "An alert of your own, such as 'wide: |ou.z| > 2.5 until 1'"},
                {read_alert, print_alert, 12}};
  any_key mute{{series_list, "mute", "KIND", "Leave out the reversion or volatility alert"},
               {read_mute, print_mute, 11}};
  any_key hours{{series_list, "hours", "09:30-16:00", "Trading hours, outside which there are no samples"},
                {read_hours}};
  any_key hours_zone{{series, "hours_zone", "ZONE", "Their zone (--zone)"}};
  any_key days{{series_list, "days", "mon-fri", "The days that have them (mon-fri)"}};
  any_key holidays{{series_list, "holidays", "DATE,...", "Days with none, or with others: '2024-11-29 09:30-13:00'"}};
  any_key symbols{
      {groups::symbols.with(list), "symbols", "A,B*", "Only these symbols, or globs, get a series of their own (all)"}};
  any_key group{{groups::symbols.with(list), "group", "NAME=A,B", "Sample these symbols on one clock, as a vector"}};
  any_key hedged{
      {groups::symbols.with(list), "spread", "NAME=A,B", "A spread of these symbols, with estimated weights"}};
  any_key legs{{groups::composite.with(list), "legs"}};
  steps_key max_age{{groups::composite.with(scope::sweep), "max_age"}, 0, longest_max_gap};
  number_key weights{{spread.with(list), "weights"}, number(-max_magnitude, max_magnitude)};
  steps_key hedge_window{{spread.with(scope::sweep), "hedge_window"}, min_samples, max_window};

  text_key time{{fields, "time", "COL", "The time column, by name or number from 1; DATE,TIME for two; or none"}};
  text_key symbol{{fields, "symbol", "COL", "The symbol column"}};
  text_key price{{fields, "price", "COL", "The price column; A,B reads each as a symbol"}};
  text_key bid{{fields, "bid", "COL", "With --ask: take the mid of these columns"}};
  text_key ask{{fields, "ask", "COL", "See --bid"}};
  text_key name{{fields, "name", "SYMBOL", "Read every row as this symbol"}, short_name};
  text_key venue{{fields, "venue", "COL", "A column whose text is added to the symbol, such as the exchange"}};
  text_key contract{{fields, "contract", "COL", "A column that names each row's futures contract; they are joined"}};
  text_key suffix{{fields, "suffix", "TEXT", "Add this to every symbol"}, short_name};
  /// In a config it may be a table, whose values are kept under "where.FIELD".
  any_key where{{fields.with(list), "where", "COL=A,B*", "Read only the rows in which this column matches"}};
  any_key layout{{reading, "layout", "NAME|FILE", "A vendor's layout, or none; `tickfit layouts` lists them"}};
  choice_key stamp{{reading, "stamp", "start|end", "The rows are bars, and their times mark this end of them"},
                   one_of({"start", "end"})};
  text_key zone{{reading.with(scope::journal), "zone", "ZONE",
                 "The zone of times with no offset, such as America/New_York or UTC-5 ({})", "UTC"},
                &setting::zone_name};
  typed_key<tickfit::time_format> time_format{
      {reading, "time_format", "NAME", "text, s, ms, us, ns, seconds-of-day, milliseconds-of-day or spreadsheet",
       "auto"},
      one_of<tickfit::time_format>({time_format_names.begin(), time_format_names.end()})};
  typed_key<std::optional<date_order>> dates{
      {reading, "dates", "ORDER", "day-first or month-first, where the file does not settle it"},
      one_of<date_order>({"day-first", "month-first"})};
  typed_key<std::optional<std::chrono::sys_days>> date{
      {reading, "date", "DATE", "The date of times that have none (from the file's name)"}, &setting::date};
  typed_key<bool> decimal_comma{{reading, "decimal", "MARK", "point or comma, where the file does not settle it"},
                                one_of<bool>({"point", "comma"})};
  any_key separator{{reading, "separator", "CHAR", "The character between columns, or tab or space"}};

  text_key seq{{record, "seq"}};
  text_key utc_offset{{record, "utc_offset"}};
  text_key end_time{{record, "end_time"}};
  any_key match{{groups::layout, "match"}};
  text_key match_path{{groups::layout, "match_path"}};
  text_key refusal{{groups::layout, "refusal"}};
  text_key low{{groups::layout, "low"}};
  text_key high{{groups::layout, "high"}};
  number_key fixed_point{{groups::layout, "fixed_point", "", "", "1"}, number(1, max_magnitude)};
  number_key no_price{{groups::layout.with(list), "no_price"}, number(-max_magnitude, max_magnitude)};
  typed_key<bool> empty_side{{groups::layout, "empty_side"}, one_of<bool>({"none", "unchanged"})};
  text_key description{{groups::layout, "description"}};
  choice_key payload{{groups::layout, "payload"}, one_of({"delimited", "json"})};
  any_key columns{{groups::layout, "columns"}};
  number_key price_divisor{{groups::layout, "price_divisor", "", "", "1"}, number(1, max_magnitude)};
  text_key envelope{{groups::layout, "envelope"}};
  any_key comments{{groups::layout.with(list), "comments"}};
  any_key topic_separator{{groups::layout.with(list), "topic_separator"}};
  text_key topic_prefix{{groups::layout, "topic_prefix"}};
  any_key name_pattern{{groups::layout, "name_pattern"}};
  typed_key<std::optional<std::chrono::sys_days>> not_before{{groups::layout, "not_before"}, &setting::date};
  any_key file{{groups::file, "file"}};

  count_key max_symbols{
      {limits, "max_symbols", "N", "The most symbols to take ({})", std::to_string(default_max_symbols)},
      count(1, 1'000'000)};
  switch_key curves{{estimates, "curves", "", "Add density, drift and diffusion curves to each JSON estimate"}};

  text_key feed{
      {groups::feed.with(list), "feed", "ENDPOINT", "Connect to this tick feed ({})", "tcp://127.0.0.1:5555"}};
  any_key feed_bind{
      {groups::feed.with(list), "feed_bind", "ENDPOINT", "Bind here, for feeds that connect to the daemon"}};
  typed_key<bool> pull{{groups::feed, "socket", "sub|pull", "The kind of socket that the feed needs ({})", "sub"},
                       one_of<bool>({"sub", "pull"})};
  text_key publish{{in_service, "publish", "ENDPOINT", "Bind here to publish estimates ({})", "tcp://127.0.0.1:5556"}};
  count_key threads{
      {groups::threads, "threads", "N", "Threads for the daemon's series (1), or for a replay (all cores)"},
      count(1, most_threads)};
  length_key stale_after{
      {run.without(restart), "stale_after", "5s", "A feed or symbol silent for this long is reported stale ({})", "5s"},
      length(100ms, 24h * 31)};
  length_key retire_after{
      {run.without(restart), "retire_after", "7d", "A symbol silent for this long is forgotten ({})", "7d"},
      length(100ms, 24h * 3650)};

  choice_key format{{replay.without(python_replay), "format", "NAME",
                     "table (the last estimates), csv or jsonl (by the ending of --output, else table)"},
                    one_of({"table", "csv", "jsonl"})};
  text_key output{{replay_file, "output", "FILE", "Write here instead of to standard output"}};
  any_key output_columns{{replay.with(list), "replay.columns", "A,B*",
                          "Write only these columns of a CSV or Parquet file, beside series and time"}};
  any_key sweep{
      {replay.with(list), "sweep", "KEY=A,B", "Try each of these values of a setting, in one pass; several multiply"}};
  text_key scores{{replay_file, "scores", "FILE",
                   "Write out-of-sample scores here: .csv, .json, or else a table; - is standard output"}};
  steps_key horizon{
      {replay, "horizon", "1m|N", "How far ahead volatility and reversion are scored (64 steps; 10 bars)"},
      1,
      sample_ring::longest_run};
  text_key alert_log{{replay_file, "alert_log", "FILE", "Write the alerts here, as JSON lines"}};
  text_key report{
      {replay_file.with(python_replay), "report", "FILE.html", "Write the results as one page, with their charts"}};
  typed_key<bool> inspect_as_json{{inspect, "inspect.format", "NAME", "table or json ({})", "table"},
                                  one_of<bool>({"table", "json"})};

  text_key bind{{groups::publish, "bind", "ENDPOINT", "Bind here and wait for a reader ({})", feed.usual}};
  text_key connect{{groups::publish, "connect", "ENDPOINT", "Connect to a daemon's --feed-bind instead"}};
  any_key speed{{groups::publish, "speed", "1|60|max", "Times faster than the recording, or flat out ({})", "1"}};
  count_key readers{{groups::publish, "readers", "N", "Wait for this many readers before starting ({})", "1"},
                    count(1, 1000)};
  typed_key<std::optional<bool>> batches{
      {groups::publish, "wire", "FORM", "json or batch (batch if all readers are daemons)"},
      one_of<bool>({"json", "batch"})};

  pairs_keys pairs;
  watch_keys watch;
  simulate_keys simulate;

  any_key journal{{in_service, "journal", "DIR", "Record every tick here, and start warm from it"}};
  count_key journal_limit{
      {run, "journal_limit", "16GiB", "Delete the journal's oldest segments to keep within this ({})", "16GiB"},
      [](const setting& text) { return text.bytes(64U << 10U); }};
  switch_key check{{in_service, "check", "", "Check the settings and print their memory need, without starting"}};
  length_key checkpoint_every{
      {run, "checkpoint_every", "10s", "Save the state this often (by default every 10 s, or 30 ms for each series)"},
      length(10ms, 24h * 31)};
  any_key history{
      {in_service.with(list | several), "history", "FILE...", "Fill the windows from these files before going live"}};
  /// What that history suggests for the settings that are left out. Only a journal has it.
  any_key history_traits{{{"history", scope::journal}, "history_traits"}};
  any_key actions{{groups::actions.with(list), "actions", "FILE", "Splits, as a CSV of date,symbol,ratio"}};
  any_key from{{span, "from", "TIME", "Leave out the ticks before this date or time"}};
  any_key to{{span, "to", "TIME", "Leave out the ticks at or after this date or time"}};

  any_key partitions{
      {groups::feed.with(list), "partitions", "A,B", "Take only these partitions of batches, and no JSON ticks (all)"}};
  any_key feed_key{{groups::feed, "feed_key", "FILE", "CURVE on --feed: the feed's public key"}};
  any_key feed_allow{
      {groups::feed.with(list), "feed_allow", "FILE", "CURVE on --feed-bind: the public keys that may send ticks"}};
  any_key allow{
      {in_service.with(list), "allow", "FILE", "CURVE on --publish: the public keys that may read estimates"}};
  switch_key insecure_bind{{run.without(load_daemon), "insecure_bind", "", insecure_bind_help}};
  any_key http{
      {run.without(load_daemon), "http", "HOST:PORT|off", "Serve /metrics and /healthz here ({})", "127.0.0.1:5557"}};
  any_key http_names{{run.with(list), "http_names", "A,B", "Host names by which it may be reached, beside localhost"}};
  switch_key insecure_http{{run, "insecure_http", "", "Let --http, which has no encryption, bind off loopback"}};
  any_key http_token_file{
      {in_service, "http_token_file", "FILE",
       "The pages and the API need this token, made if absent (with --allow, the key file's name + .token)"}};
  switch_key http_open{{in_service, "http_open", "", "Serve the pages and the API with no token, even with --allow"}};
  any_key ipc_access{
      {in_service, "ipc_access", "WHO", "Who may connect to its ipc sockets: owner, group or all (by the umask)"}};
  any_key notify{{in_service, "notify", "URL", "Post alerts to this webhook, such as Slack's or Mattermost's"}};
  any_key notify_file{
      {in_service, "notify_file", "FILE", "The same, with the URL in a file, where ps does not show it"}};
  any_key partition_count{{groups::publish, "partition_count", "N",
                           "Send batches, with the symbols spread over partitions 0 to N-1 ({})", "1"}};
  any_key server_key{{groups::publish, "server_key", "FILE", "CURVE on --connect: the daemon's public key"}};
  any_key bind_allow{
      {groups::publish.with(list), "bind_allow", "FILE", "CURVE on --bind: the public keys that may read ticks"}};
  /// The same key as `insecure_bind`, as a flag of `publish`.
  any_key publish_insecure_bind{{groups::publish, insecure_bind.name, "", insecure_bind_help}};
  any_key key_file{{security, "key_file", "FILE", "Our own secret key for CURVE, from `tickfit keygen`"}};

  latency_keys latency;

  /// Its values are kept under the keys of `fit_option_keys()`. Every table that takes those takes it too.
  any_key set{{groups::fit_options.with(list), "set", "FIT.OPTION=X", "An option of a fit; see below"},
              {read_options, print_options, 10}};
};

}  // namespace key_parts

[[nodiscard]] const key_parts::key_table& keys();
[[nodiscard]] std::span<const any_key* const> all_keys();

/// The key "fit.option", which has the scope of a series' settings but no flag of its own.
struct fit_option_key : key_spec {
  const option_declaration* option;
};
[[nodiscard]] std::span<const fit_option_key> fit_option_keys();

/// The key that a user or a journal has named, which may be a fit's option; null if there is none.
[[nodiscard]] const key_spec* find_key(std::string_view name);
/// The names of the descriptors that have any of these scopes.
[[nodiscard]] std::vector<std::string_view> key_names(std::uint32_t scopes);
[[nodiscard]] std::vector<std::string_view> fit_option_names();
/// Throws a usage_error unless `name` is one of `known`. `origin` is where it stands.
void require_known_key(std::string_view name, std::span<const std::string_view> known, std::string_view origin);

}  // namespace tickfit
