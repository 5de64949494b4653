#include "adapters/backtest/backtest_input.hpp"
#include "adapters/bus/guarded_context.hpp"
#include "adapters/input/actions.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/commands/console.hpp"
#include "daemon/live/event_loop.hpp"
#include "daemon/live/live_log.hpp"
#include "daemon/live/memory_plan.hpp"
#include "daemon/live/stop_signal.hpp"
#include "daemon/web/dashboard_site.hpp"
#include "daemon/web/http_server.hpp"
#include "daemon/web/token_gate.hpp"

#include <algorithm>
#include <csignal>
#include <fmt/core.h>

namespace tickfit {
namespace {

/// Empty, which admits nobody, if the usual file cannot be made: the folder of a key is often read-only.
std::string http_token(const http_settings& settings) {
  try {
    std::string token = read_or_make_token(settings.token_file);
    note(fmt::format("the pages and the API need the token in {}: open /?token=TOKEN", printable(settings.token_file)));
    return token;
  } catch (const data_error& error) {
    if (!settings.token_file_is_default) throw;
    note(fmt::format("{}; with no token the pages and the API are closed, so give --http-token-file", error.what()));
    return {};
  }
}

/// Null if it is off, or if the default port is taken, as by another daemon on this machine.
std::unique_ptr<http_server> start_http(const std::optional<http_settings>& settings, http_site site) {
  if (!settings) return nullptr;
  if (!settings->token_file.empty()) site = behind_token(std::move(site), http_token(*settings));
  try {
    auto server = std::make_unique<http_server>(*settings, std::move(site));
    note("http on " + server->url());
    return server;
  } catch (const data_error& error) {
    if (!settings->is_default) throw;
    note(fmt::format("{}; going on without HTTP (--http gives another port)", error.what()));
    return nullptr;
  }
}

/// Null if there is none.
std::unique_ptr<backtest_input> open_history(setting_list config) {
  std::vector<std::string> paths;
  for (const setting& file : config.all(keys().history)) paths.push_back(file.path());
  if (paths.empty()) return nullptr;
  if (std::ranges::any_of(paths, [](const std::string& path) { return std::filesystem::is_directory(path); }))
    config.value(keys().history).refuse("must name files; --journal starts warm from a journal");
  config.erase(keys().actions);  // The daemon applies those, with or without a history.
  if (!config.has(keys().threads)) config.add_flag(keys().threads, "1");
  std::unique_ptr<backtest_input> history = open_input(config, paths);
  std::ranges::for_each(history->description, note);
  return history;
}

/// Throws as a start would, but for what only binding or writing can show.
void check_settings(const live_settings& settings) {
  check_binding(settings.publish, settings.publish_security);
  for (const feed_input& feed : settings.feeds)
    feed.address.bind ? check_binding(feed.address.endpoint, feed.address.security) : check_form(feed.address.endpoint);
  static_cast<void>(settings.given.get(keys().journal_limit));
  static_cast<void>(read_actions(settings.given));
  const memory_plan plan(settings.engine);
  for (const std::string& line : plan.in_words()) fmt::print("{}\n", line);
  if (const std::optional<std::string> warning = plan.warning()) fmt::print("{}\n", *warning);
}

}  // namespace

void run_command(const invocation& call) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // a closed log pipe must not end the daemon
  never_wait_for_log();
  const int stop_descriptor = catch_stop_signals();
  const std::unique_ptr<backtest_input> history = open_history(call.settings);
  const auto with_history = [&history](setting_list config) {
    if (history) pin_traits(config, history->traits);
    return config;
  };
  live_settings settings = live_settings::resolve(with_history(call.settings));
  std::ranges::for_each(in_words(settings.engine, history ? history->traits : input_traits{}), note);
  if (settings.given.get(keys().check)) {
    check_settings(settings);
    return;
  }
  guarded_context context(settings.links(), log_line);
  web_link web;
  const setting* const journal = settings.given.find(keys().journal);
  const auto http = start_http(settings.http, make_site(web, journal != nullptr ? journal->path() : ""));
  if (http) web.http_url = http->url();
  serve(
      std::move(settings), history.get(), context.get(), web, [&] { return with_history(call.read_settings()); },
      stop_descriptor);
}

}  // namespace tickfit
