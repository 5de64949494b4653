#include "daemon/latency/comparison.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace tickfit {
namespace {

/// A trial of the search lasts a second, or longer if that is needed to hold as many solves as the timed one.
std::size_t ticks_to_try(double rate, const latency_settings& settings) {
  const double seconds = std::chrono::duration<double>(settings.length).count();
  const double ticks = std::clamp(settings.rate * seconds, rate * std::min(seconds, 1.0), rate * seconds);
  return std::clamp<std::size_t>(static_cast<std::size_t>(ticks), 1, most_trial_ticks);
}

std::vector<std::uint16_t> repeated(std::span<const std::uint16_t> pattern, std::size_t count) {
  std::vector<std::uint16_t> whole(count);
  for (std::size_t i = 0; i < count; ++i) whole[i] = pattern[i % pattern.size()];
  return whole;
}

}  // namespace

comparison compare(const load_target& daemon, const load_target& forwarder, tick_stream& stream,
                   const engine_settings& series, const latency_settings& settings,
                   const std::function<void(std::string_view)>& tell) {
  comparison result;
  result.symbols = stream.symbols().size();
  load_link to_forwarder(forwarder, settings.form, stream.symbols());
  load_link to_daemon(daemon, settings.form, stream.symbols());
  stream.skip_past(to_daemon.newest_estimate());
  tell("filling the windows");
  result.windows_full = stream.fill_windows(series, [&](std::span<const tick> ticks) { to_daemon.pour(ticks); });
  if (!result.windows_full)
    tell(fmt::format("some windows are not full after {} ticks", with_commas(tick_stream::most_fill_ticks)));

  const std::size_t first_timed = settings.ticks_in(settings.warm_up);
  std::vector<tick> ticks = stream.take(first_timed + settings.ticks_in(settings.length));
  tell(fmt::format("timing the daemon, then the forwarder, for {} each", format_duration(settings.length)));
  result.daemon.timed = to_daemon.run(ticks, settings.rate, first_timed);
  if (result.daemon.timed.latency.count == 0) {
    throw data_error(
        fmt::format("no estimate came to be timed; try a longer --for or --spacing, or a shorter --every{}",
                    settings.form.measured.empty() ? "" : ", or check --measure"));
  }
  const std::vector<std::uint16_t>& replies = result.daemon.timed.answers;
  result.forwarder.timed = to_forwarder.run(ticks, settings.rate, first_timed, replies);
  if (!settings.search) return result;

  const auto search = [&](comparison::side& side, load_link& link, std::span<const std::uint16_t> pattern) {
    side.highest_rate = highest_rate(settings.rate, side.timed.sustained(), highest_load_rate, [&](double rate) {
      ticks = stream.take(ticks_to_try(rate, settings));
      return link.run(ticks, rate, 0, repeated(pattern, pattern.empty() ? 0 : ticks.size())).sustained();
    });
  };
  tell("searching for the highest rates");
  search(result.daemon, to_daemon, {});
  search(result.forwarder, to_forwarder, replies);
  return result;
}

}  // namespace tickfit
