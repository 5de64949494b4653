#include "daemon/latency/latency_settings.hpp"

#include "adapters/bus/security_config.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <filesystem>
#include <fmt/core.h>

namespace tickfit {
namespace {

std::optional<load_target> resolve_running(const setting_list& config) {
  const setting* const answers = config.find(keys().latency.connect);
  const setting* const bind = config.find(keys().latency.bind);
  const setting* const send_to = config.find(keys().latency.send_to);
  if (answers == nullptr && bind == nullptr && send_to == nullptr) return std::nullopt;
  if (answers == nullptr || (bind == nullptr) == (send_to == nullptr)) {
    throw usage_error("a running daemon takes --connect (its --publish), with either --bind (its --feed) or "
                      "--send-to (its --feed-bind)");
  }
  const key_parts::latency_keys& own = keys().latency;
  for (const any_key* const key : std::to_array<const any_key*>({&own.journal, &own.threads, &own.http, &own.daemon})) {
    if (config.has(*key)) config.find(*key)->refuse("cannot change a daemon that is running");
  }
  const link_security client = resolve_client(config, keys().latency.server_key);
  if (bind == nullptr) return load_target{send_to->value, true, answers->value, client, client};
  return load_target{
      bind->value, false, answers->value, {.insecure_bind = config.get(keys().latency.insecure_bind)}, client};
}

/// Adds "stale-after=1s", "--stale-after 1s" or a bare switch as the flag of `run` that it names.
void add_daemon_flag(const setting& written, setting_list& settings) {
  std::string_view text = trimmed(written.value);
  consume(text, "--");
  const std::size_t split = text.find_first_of("= ");
  const std::string flag = "--" + std::string(text.substr(0, split));
  std::vector<std::string> flags;
  for (const any_key* const key : all_keys()) {
    if (!key->in(scope::load_flag)) continue;
    flags.push_back(key->flag());
    if (key->flag() != flag) continue;
    if (split == std::string_view::npos && !key->value_name.empty()) written.refuse("needs a value, after =");
    settings.add_flag(*key, split == std::string_view::npos ? "true" : std::string(text.substr(split + 1)));
    return;
  }
  const std::vector<std::string_view> choices(flags.begin(), flags.end());
  written.refuse(fmt::format("is no flag that the daemon can be given; the nearest is {}", nearest(flag, choices)));
}

}  // namespace

latency_settings latency_settings::resolve(const setting_list& config) {
  latency_settings settings;
  settings.rate = config.get(keys().latency.rate);
  settings.length = config.get(keys().latency.timed);
  settings.warm_up = config.get(keys().latency.warm_up);
  if (settings.ticks_in(settings.warm_up + settings.length) > most_trial_ticks) {
    throw usage_error(
        fmt::format("--rate times --for and --warm-up comes to more than {} ticks", with_commas(most_trial_ticks)));
  }
  if (settings.ticks_in(settings.length) == 0) throw usage_error("--rate times --for comes to less than a tick");
  settings.symbols = config.get(keys().latency.series);
  settings.spacing = config.get(keys().latency.spacing);
  settings.form.batches = config.get(keys().latency.batches);
  for (const setting& glob : config.items(keys().latency.measure)) settings.form.measured.push_back(glob.value);
  settings.search = config.get(keys().latency.search);
  settings.json = config.get(keys().latency.as_json);
  settings.max_p99 = config.get(keys().latency.max_p99);
  settings.running = resolve_running(config);
  refuse_unused(config, keys().latency.server_key, settings.running.has_value(), "--connect");
  return settings;
}

setting_list own_daemon_settings(const setting_list& config, const load_target& target) {
  setting_list settings = config;
  for (const any_key* const key : all_keys()) {
    if (!key->in(scope::load_daemon)) settings.erase(*key);
  }
  settings.add_flag(keys().feed, target.feed);
  settings.add_flag(keys().publish, target.answers);
  settings.add_flag(keys().http, config.get(keys().latency.http));
  if (const setting* const journal = config.find(keys().latency.journal)) {
    if (std::error_code absent; !std::filesystem::is_empty(journal->path(), absent) && !absent)
      journal->refuse("must be a new or empty folder, as the load is recorded in it");
    settings.add_flag(keys().journal, journal->path());
  } else {
    settings.erase(keys().journal_limit);
  }
  if (const setting* const count = config.find(keys().latency.threads)) settings.add_flag(keys().threads, count->value);
  for (const setting& each : config.all(keys().latency.daemon)) add_daemon_flag(each, settings);
  return settings;
}

}  // namespace tickfit
