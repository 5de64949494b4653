#include "daemon/live/live_settings.hpp"

#include "adapters/settings/engine_config.hpp"
#include "adapters/settings/keys.hpp"
#include "adapters/bus/security_config.hpp"
#include "adapters/text/errors.hpp"

#include <algorithm>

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

bool same_values(const setting_list& first, const setting_list& second, std::string_view key) {
  return std::ranges::equal(first.all(key), second.all(key), {}, &setting::value, &setting::value);
}

bool is_fixed(const key_declaration& key) {
  using enum subject;
  constexpr std::array fixed{fields, input, record, layout, feed, estimates, threads, run, security};
  return std::ranges::count(fixed, key.subject) > 0 && key.key != "stale_after" && key.key != "retire_after";
}

}  // namespace

live_settings live_settings::resolve(const setting_list& given) {
  constexpr duration longest = std::chrono::days{3650};
  live_settings settings;
  settings.given = given;
  settings.engine = resolve_engine(given);
  refuse_endless_windows(settings.engine);
  settings.engine.check();
  settings.feeds = resolve_feeds(given, settings.engine.chosen_symbols());
  settings.publish = given.text("publish", default_estimates);
  settings.publish_security = resolve_server(given, "allow");
  const auto has_curve = [](const link_security* link) { return !link->secret_key.empty(); };
  refuse_unused(given, "key_file", std::ranges::any_of(settings.links(), has_curve),
                "--allow, --feed-key or --feed-allow");
  settings.http = http_settings::resolve(given);
  settings.curves = given.on("curves");
  settings.threads = resolve_threads(given, 1);
  if (const setting* const stale = given.find("stale_after")) settings.stale_after = stale->length(100ms, 24h * 31);
  if (const setting* const idle = given.find("retire_after")) settings.retire_after = idle->length(100ms, longest);
  return settings;
}

std::vector<link_security*> live_settings::links() {
  std::vector<link_security*> all{&publish_security};
  all.reserve(1 + feeds.size());
  for (feed_input& feed : feeds) all.push_back(&feed.address.security);
  return all;
}

void live_settings::require_reloadable(const live_settings& next) const {
  const auto tables = given.sections("feeds");
  const auto next_tables = next.given.sections("feeds");
  for (const key_declaration& key : all_keys()) {
    const auto same_in = [&key](const auto& first, const auto& second) {
      return same_values(first.settings, second.settings, key.key);
    };
    if (is_fixed(key) && !same_values(given, next.given, key.key))
      throw usage_error(std::string(key.key) + " has changed, which takes a restart");
    if (!std::ranges::equal(tables, next_tables, same_in))
      throw usage_error("the [[feeds]] have changed, which takes a restart");
  }
  const auto same_keys = [](const feed_input& first, const feed_input& second) {
    return first.address.security.has_keys_of(second.address.security);
  };
  if (!publish_security.has_keys_of(next.publish_security) || !std::ranges::equal(feeds, next.feeds, same_keys))
    throw usage_error("the keys in a key file have changed, which takes a restart");
}

}  // namespace tickfit
