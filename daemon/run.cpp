#include "adapters/config/engine_config.hpp"
#include "adapters/text/errors.hpp"
#include "daemon/commands.hpp"
#include "daemon/console.hpp"
#include "daemon/event_loop.hpp"

#include <algorithm>
#include <csignal>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

void refuse_endless_windows(const engine_settings& settings) {
  const auto bounded = [](const auto& each) { return each.settings.window.has_value(); };
  if (!settings.defaults.window || !std::ranges::all_of(settings.rules, bounded) ||
      !std::ranges::all_of(settings.composites, bounded)) {
    throw usage_error("window all: is for replay only; a daemon needs a length such as 1h");
  }
}

}  // namespace

void run_command(const invocation& call) {
  const setting_list& given = call.settings;
  live_settings settings;
  settings.engine = resolve_engine(given);
  refuse_endless_windows(settings.engine);
  settings.feeds = resolve_feeds(given, settings.engine.chosen_symbols());
  settings.publish = given.text("publish", default_estimates);
  settings.curves = given.on("curves");
  if (const setting* const stale = given.find("stale_after")) settings.stale_after = stale->length(100ms, 24h * 31);

  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // a closed log pipe must not end the daemon
  std::ranges::for_each(in_words(settings.engine), note);
  serve(std::move(settings));
}

}  // namespace tickfit
