#include "adapters/config/series_config.hpp"
#include "adapters/wire/topics.hpp"
#include "daemon/commands.hpp"
#include "daemon/console.hpp"
#include "daemon/event_loop.hpp"

#include <csignal>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

std::vector<feed_address> resolve_feeds(const setting_list& given) {
  const std::vector<std::string> subscriptions{std::string(topics::recording), std::string(topics::batch),
                                               std::string(topics::tick)};
  std::vector<feed_address> feeds;
  for (const setting& each : given.all("feed")) feeds.push_back({each.value, false, subscriptions});
  for (const setting& each : given.all("feed_bind")) feeds.push_back({each.value, true, subscriptions});
  if (feeds.empty()) feeds.push_back({std::string(default_feed), false, subscriptions});
  return feeds;
}

}  // namespace

void run_command(const invocation& call) {
  const setting_list& given = call.settings;
  live_settings settings;
  settings.engine.defaults = resolve_series(given);
  if (!settings.engine.defaults.window)
    given.find("window")->refuse("is for replay only; a daemon needs a length such as 1h");
  settings.engine.max_symbols = resolve_max_symbols(given);
  settings.feeds = resolve_feeds(given);
  settings.publish = given.text("publish", default_estimates);
  settings.curves = given.on("curves");
  if (const setting* const stale = given.find("stale_after")) settings.stale_after = stale->length(100ms, 24h * 31);

  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // a closed log pipe must not end the daemon
  note("settings: " + as_flags(settings.engine.defaults));
  serve(std::move(settings));
}

}  // namespace tickfit
