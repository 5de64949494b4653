#include "adapters/input/input_config.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/text/errors.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/commands/console.hpp"
#include "daemon/latency/child_process.hpp"
#include "daemon/latency/comparison.hpp"
#include "daemon/latency/forwarder.hpp"
#include "daemon/live/live_settings.hpp"
#include "daemon/live/run_id.hpp"

namespace tickfit {
namespace {

std::unique_ptr<tick_stream> open_stream(const invocation& call, const engine_settings& series,
                                         const latency_settings& settings) {
  if (call.arguments.empty()) {
    std::vector<std::string> symbols = symbols_to_simulate(series, settings.symbols);
    if (symbols.size() > series.max_symbols) throw usage_error("--series is more than --max-symbols");
    const double ticks_each = static_cast<double>(settings.ticks_in(settings.length)) /
                              static_cast<double>(std::max<std::size_t>(symbols.size(), 1));
    const duration spacing = call.settings.has(keys().latency.spacing)
                                 ? settings.spacing
                                 : spacing_for_solves(series, symbols, ticks_each, settings.spacing);
    if (spacing != settings.spacing) note("using --spacing " + format_duration(spacing) + ", so that solves fall due");
    return std::make_unique<simulated_stream>(std::move(symbols), spacing);
  }
  file_set files(resolve_files(call.settings, call.arguments), series.max_symbols, series.chosen_symbols(),
                 resolve_span(call.settings));
  note_files(files);
  return std::make_unique<recorded_stream>(files);
}

comparison measure(const invocation& call, const latency_settings& settings) {
  load_target daemon = settings.running ? *settings.running : load_target{free_endpoint(), false, free_endpoint()};
  invocation run;
  run.settings = own_daemon_settings(call.settings, daemon);
  run.read_settings = [&run] { return run.settings; };
  const engine_settings series = live_settings::resolve(run.settings).engine;

  std::optional<child_process> own_daemon;
  if (!settings.running) {
    own_daemon.emplace("the daemon", [&run] { run_command(run); });
    daemon.require_running = [&child = *own_daemon] { child.require_running(); };
    std::ranges::for_each(in_words(series), note);
    if (call.settings.has(keys().journal) && !run.settings.has(keys().journal))
      note("the config's journal is left alone; to measure with one, give --journal and a new folder");
  }
  load_target bare{free_endpoint(), false, free_endpoint()};
  child_process own_forwarder("the forwarder", [&bare] { forwarder::run(bare.feed, bare.answers); });
  bare.require_running = [&own_forwarder] { own_forwarder.require_running(); };

  return compare(daemon, bare, *open_stream(call, series, settings), series, settings, note);
}

}  // namespace

void latency_command(const invocation& call) {
  latency_settings settings = latency_settings::resolve(call.settings);
  settings.form.run = new_run_id();
  const comparison result = measure(call, settings);
  output_file out("");
  out.buffer() = settings.json ? as_json(result, settings) : as_table(result, settings);
  out.commit();
  if (const auto why = miss(result.daemon.timed, settings)) throw data_error(*why);
}

}  // namespace tickfit
