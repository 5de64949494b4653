#include "daemon/live/live_settings.hpp"

#include "adapters/bus/security_config.hpp"
#include "adapters/bus/webhook_client.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/text/errors.hpp"

#include <algorithm>

namespace tickfit {
namespace {

void refuse_endless_windows(const engine_settings& settings) {
  const auto bounded = [](const auto& each) { return each.settings.window.has_value(); };
  if (!settings.defaults.window || !std::ranges::all_of(settings.rules, bounded) ||
      !std::ranges::all_of(settings.composites, bounded)) {
    throw usage_error("window all: is for replay only; a daemon needs a length such as 1h");
  }
}

bool same_values(const setting_list& first, const setting_list& second, const key_spec& key) {
  return std::ranges::equal(first.all(key), second.all(key), {}, &setting::value, &setting::value);
}

}  // namespace

live_settings live_settings::resolve(const setting_list& config) {
  live_settings settings;
  settings.given = config;
  settings.engine = resolve_engine(config);
  refuse_endless_windows(settings.engine);
  settings.engine.check();
  settings.feeds = resolve_feeds(config, settings.engine.chosen_symbols());
  settings.publish = config.get(keys().publish);
  settings.publish_security = resolve_server(config, keys().allow);
  const auto has_curve = [](const link_security* link) { return !link->secret_key.empty(); };
  refuse_unused(config, keys().key_file, std::ranges::any_of(settings.links(), has_curve),
                "--allow, --feed-key or --feed-allow");
  settings.http = http_settings::resolve(config);
  settings.webhook_url = resolve_webhook_url(config);
  settings.curves = config.get(keys().curves);
  settings.threads = resolve_threads(config, 1);
  settings.stale_after = config.get(keys().stale_after);
  settings.retire_after = config.get(keys().retire_after);
  if (config.has(keys().checkpoint_every)) settings.checkpoint_every = config.get(keys().checkpoint_every);
  return settings;
}

std::vector<link_security*> live_settings::links() {
  std::vector<link_security*> all{&publish_security};
  all.reserve(1 + feeds.size());
  for (feed_input& feed : feeds) all.push_back(&feed.address.security);
  return all;
}

void live_settings::require_reloadable(const live_settings& next) const {
  const auto feed_tables = given.sections(tables::feeds);
  const auto next_tables = next.given.sections(tables::feeds);
  for (const any_key* const key : all_keys()) {
    const auto same_in = [key](const auto& first, const auto& second) {
      return same_values(first.settings, second.settings, *key);
    };
    if (key->in(scope::restart) && !same_values(given, next.given, *key))
      throw usage_error(key->name + " has changed, which takes a restart");
    if (!std::ranges::equal(feed_tables, next_tables, same_in))
      throw usage_error("the [[feeds]] have changed, which takes a restart");
  }
  const auto same_keys = [](const feed_input& first, const feed_input& second) {
    return first.address.security.has_keys_of(second.address.security);
  };
  if (!publish_security.has_keys_of(next.publish_security) || !std::ranges::equal(feeds, next.feeds, same_keys))
    throw usage_error("the keys in a key file have changed, which takes a restart");
  if (webhook_url != next.webhook_url) throw usage_error("the URL in notify_file has changed, which takes a restart");
}

}  // namespace tickfit
