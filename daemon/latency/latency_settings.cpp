#include "daemon/latency/latency_settings.hpp"

#include "adapters/settings/keys.hpp"
#include "adapters/bus/security_config.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <filesystem>
#include <fmt/core.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

std::optional<load_target> resolve_running(const setting_list& given) {
  const setting* const answers = given.find("latency.connect");
  const setting* const bind = given.find("latency.bind");
  const setting* const send_to = given.find("latency.send_to");
  if (answers == nullptr && bind == nullptr && send_to == nullptr) return std::nullopt;
  if (answers == nullptr || (bind == nullptr) == (send_to == nullptr)) {
    throw usage_error("a running daemon takes --connect (its --publish), with either --bind (its --feed) or "
                      "--send-to (its --feed-bind)");
  }
  for (const std::string_view key : {"latency.journal", "latency.threads", "latency.http", "latency.daemon"}) {
    if (const setting* const own = given.find(key)) own->refuse("cannot change a daemon that is running");
  }
  const link_security client = resolve_client(given, "latency.server_key");
  if (bind == nullptr) return load_target{send_to->value, true, answers->value, client, client};
  return load_target{bind->value, false, answers->value, {.insecure_bind = given.on("latency.insecure_bind")}, client};
}

/// "stale-after=1s", "--stale-after 1s" or a bare switch as the flag of `run` that it names.
setting daemon_flag(const setting& given) {
  std::string_view text = trimmed(given.value);
  consume(text, "--");
  const std::size_t split = text.find_first_of("= ");
  const std::string flag = "--" + std::string(text.substr(0, split));
  std::vector<std::string> flags;
  for (const key_declaration& key : all_keys()) {
    if (key.subject != subject::run && key.subject != subject::threads) continue;
    if (key.key == "publish" || key.key == "allow" || key.key == "journal") continue;
    if (flags.emplace_back(key.flag()) != flag) continue;
    if (split == std::string_view::npos && !key.value_name.empty()) given.refuse("needs a value, after =");
    return {std::string(key.key), split == std::string_view::npos ? "true" : std::string(text.substr(split + 1)), flag};
  }
  const std::vector<std::string_view> choices(flags.begin(), flags.end());
  given.refuse(fmt::format("is no flag that the daemon can be given; the nearest is {}", nearest(flag, choices)));
}

}  // namespace

latency_settings latency_settings::resolve(const setting_list& given) {
  static constexpr auto wires = std::to_array<std::string_view>({"json", "batch"});
  static constexpr auto formats = std::to_array<std::string_view>({"table", "json"});
  constexpr std::size_t most_symbols = 100'000;
  latency_settings settings;
  settings.rate = given.number("latency.rate", 100'000, 1, highest_load_rate);
  if (const setting* const length = given.find("latency.for")) settings.length = length->length(10ms, 24h);
  if (const setting* const warm_up = given.find("latency.warm_up")) settings.warm_up = warm_up->length(0s, 1h);
  if (settings.ticks_in(settings.warm_up + settings.length) > most_trial_ticks) {
    throw usage_error(
        fmt::format("--rate times --for and --warm-up comes to more than {} ticks", with_commas(most_trial_ticks)));
  }
  if (settings.ticks_in(settings.length) == 0) throw usage_error("--rate times --for comes to less than a tick");
  settings.symbols = given.count("latency.series", 100, 1, most_symbols);
  if (const setting* const spacing = given.find("latency.spacing")) settings.spacing = spacing->length(100us, 24h);
  settings.form.batches = given.choice<bool>("latency.wire", wires).value_or(false);
  for (const setting& glob : given.items("latency.measure")) settings.form.measured.push_back(glob.value);
  settings.search = given.on("latency.search", true);
  settings.json = given.choice<bool>("latency.format", formats).value_or(false);
  if (const setting* const limit = given.find("latency.max_p99")) settings.max_p99 = limit->length(1ns, 1h);
  settings.running = resolve_running(given);
  refuse_unused(given, "latency.server_key", settings.running.has_value(), "--connect");
  return settings;
}

setting_list own_daemon_settings(const setting_list& given, const load_target& target) {
  using enum subject;
  constexpr std::array kept{series, symbols, limits, estimates, threads, run};
  constexpr auto in_service = std::to_array<std::string_view>({"publish", "allow", "journal", "http"});
  setting_list settings = given;
  for (const key_declaration& key : all_keys()) {
    if (std::ranges::count(kept, key.subject) == 0 || std::ranges::count(in_service, key.key) > 0)
      settings.erase(key.key);
  }
  settings.add({"feed", target.feed, "--feed"});
  settings.add({"publish", target.answers, "--publish"});
  settings.add({"http", given.text("latency.http", "off"), "--http"});
  if (const setting* const journal = given.find("latency.journal")) {
    if (std::error_code absent; !std::filesystem::is_empty(journal->path(), absent) && !absent)
      journal->refuse("must be a new or empty folder, as the load is recorded in it");
    settings.add({"journal", journal->path(), "--journal"});
  } else {
    settings.erase("journal_limit");
  }
  if (const setting* const count = given.find("latency.threads")) settings.add({"threads", count->value, "--threads"});
  for (const setting& each : given.all("latency.daemon")) settings.add(daemon_flag(each));
  return settings;
}

}  // namespace tickfit
