#include "adapters/bus/feed_config.hpp"
#include "adapters/bus/guarded_context.hpp"
#include "adapters/bus/recording_socket.hpp"
#include "adapters/bus/security_config.hpp"
#include "adapters/bus/tick_encoder.hpp"
#include "adapters/input/actions.hpp"
#include "adapters/input/input_config.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/text/errors.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/commands/console.hpp"
#include "daemon/live/live_log.hpp"
#include "daemon/live/run_id.hpp"

#include <fmt/core.h>
#include <utility>

namespace tickfit {
namespace {

/// Says when each tick is due. A long silence is cut short, so that a night, or one wild time, does
/// not stall the stream.
class pacer {
public:
  using clock = std::chrono::steady_clock;

  /// `speed` is empty for flat out.
  explicit pacer(std::optional<double> speed) : speed_(speed) {}

  /// Waits for the first tick, and returns it with those after it that are due too. A split is always due.
  std::span<const tick> take_due(std::span<const tick> ticks, recording_socket& socket) {
    if (!speed_) return ticks;
    if (!ticks.front().has_price()) return ticks.first(1);
    if (!std::exchange(started_, true)) newest_ = ticks.front().time;
    socket.pause_until(due(ticks.front().time));
    const clock::time_point now = clock::now();
    std::size_t count = 0;
    for (; count < ticks.size() && ticks[count].has_price() && due(ticks[count].time) <= now; ++count) {
      last_due_ = due(ticks[count].time);
      // A late tick moves nothing, but the stream does follow a return from far ahead.
      if (ticks[count].time > newest_ || seconds_from_newest(ticks[count].time) < -longest_wait_seconds)
        newest_ = ticks[count].time;
    }
    return ticks.first(count);
  }

private:
  static constexpr double longest_wait_seconds = 60;

  /// In the pace of the stream.
  [[nodiscard]] double seconds_from_newest(timestamp time) const {
    const auto microseconds = [](timestamp at) { return std::chrono::floor<std::chrono::microseconds>(at); };
    return std::chrono::duration<double>(microseconds(time) - microseconds(newest_)).count() / speed_.value_or(1);
  }

  [[nodiscard]] clock::time_point due(timestamp time) const {
    return last_due_ + std::chrono::round<clock::duration>(std::chrono::duration<double>(
                           std::clamp(seconds_from_newest(time), 0.0, longest_wait_seconds)));
  }

  std::optional<double> speed_;
  bool started_ = false;
  timestamp newest_;
  clock::time_point last_due_ = clock::now();
};

std::optional<double> resolve_speed(const setting_list& config) {
  const setting speed = config.value(keys().speed);
  if (speed.value == "max") return std::nullopt;
  if (speed.value.empty() || speed.value.front() > '9') speed.refuse("must be a number such as 60, or max");
  return speed.number(1e-3, 1e9);
}

/// Whether to send batches; empty if that is up to the readers.
std::optional<bool> resolve_batches(const setting_list& config) {
  const std::optional<bool> batches = config.get(keys().batches);
  const setting* const partitions = config.find(keys().partition_count);
  if (partitions == nullptr) return batches;
  if (!batches.value_or(true)) partitions->refuse("JSON ticks have no partitions");
  return true;
}

link_security resolve_security(const setting_list& config, bool binds) {
  link_security link = binds ? resolve_server(config, keys().bind_allow) : resolve_client(config, keys().server_key);
  refuse_unused(config, keys().bind_allow, binds, "--bind; for --connect, give --server-key");
  refuse_unused(config, keys().server_key, !binds, "--connect; for --bind, give --bind-allow");
  refuse_unused_key_flag(config, link, binds ? "--bind-allow" : "--server-key");
  return link;
}

/// The splits of --actions that are of chosen symbols.
event resolve_splits(const setting_list& config) {
  event splits = read_actions(config);
  const symbol_choice choice = resolve_symbols(config);
  std::erase_if(splits.ticks, [&](const tick& each) { return !choice.uses((*splits.names)[each.symbol]); });
  return splits;
}

}  // namespace

void publish_command(const invocation& call) {
  constexpr std::size_t ticks_per_batch = 1024;
  const setting_list& config = call.settings;
  const std::optional<double> speed = resolve_speed(config);
  const std::optional<bool> forced_batches = resolve_batches(config);
  const std::size_t partitions = config.value(keys().partition_count).count(1, max_partitions);
  const bool binds = !config.has(keys().connect);
  link_security security = resolve_security(config, binds);
  const std::size_t readers = config.get(keys().readers);
  const event splits = resolve_splits(config);
  file_set files(resolve_files(config, call.arguments), config.get(keys().max_symbols), resolve_symbols(config),
                 resolve_span(config));
  note_files(files);
  std::vector<tick> block;
  if (!files.read(block)) throw data_error("there is no tick to send");

  tick_counts counts;
  {
    guarded_context context(std::array{&security}, log_line);
    recording_socket socket(context.get(), config.get(binds ? keys().bind : keys().connect), binds, security);
    note(fmt::format("waiting for {} on {}", counted(readers, "reader"), socket.endpoint()));
    socket.begin(readers);
    const bool batches = forced_batches.value_or(socket.readers_take_batches());

    tick_encoder encoder(new_run_id(), partitions);
    pacer pace(speed);
    progress_bar progress(true);
    std::vector<std::string> messages(ticks_per_batch);
    const auto send = [&](std::span<const tick> rest) {
      while (!rest.empty()) {
        const auto due = pace.take_due(rest.first(std::min(rest.size(), ticks_per_batch)), socket);
        if (batches) {
          encoder.spread(due, [&socket](std::string_view batch) { socket.send(batch); });
        } else {
          for (std::size_t i = 0; i < due.size(); ++i) messages[i] = encoder.json(due[i]);
          socket.send(std::span{messages}.first(due.size()));
        }
        rest = rest.subspan(due.size());
        counts.ticks += static_cast<std::uint64_t>(std::ranges::count_if(due, &tick::has_price));
        progress.show(speed ? std::nullopt : files.progress(), counts.ticks);
      }
    };

    // The encoder numbers the symbols of the splits first, and those of the files after them.
    const auto split_symbols = static_cast<symbol_id>(splits.names ? splits.names->size() : 0);
    for (symbol_id id = 0; id < split_symbols; ++id) encoder.add_symbol((*splits.names)[id]);
    send(splits.ticks);
    for (std::size_t named = 0; !block.empty(); files.read(block)) {
      for (; named < files.symbols().size(); ++named) encoder.add_symbol(files.symbols()[named]);
      counts.unwanted += std::erase_if(block, [](const tick& each) { return each.symbol == unwanted_symbol; });
      for (tick& each : block) each.symbol += split_symbols;
      send(block);
    }
    socket.end(counts.ticks);
  }
  note("sent " + counted(counts.ticks, "tick"));
  note_irregular(files.counts(), counts);
}

}  // namespace tickfit
