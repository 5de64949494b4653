#include "adapters/output/text_grid.hpp"
#include "adapters/text/json_writer.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"
#include "daemon/latency/comparison.hpp"

#include <fmt/core.h>

namespace tickfit {
namespace {

struct named_percentile {
  std::string_view name;
  duration percentiles::* member;
};

constexpr auto reported = std::to_array<named_percentile>({{"p50", &percentiles::p50},
                                                           {"p90", &percentiles::p90},
                                                           {"p99", &percentiles::p99},
                                                           {"p99.9", &percentiles::p999},
                                                           {"max", &percentiles::max}});

double microseconds(duration length) {
  return std::chrono::duration<double, std::micro>(length).count();
}

std::string whole(double value) {
  return with_commas(static_cast<std::uint64_t>(std::llround(value)));
}

std::string ratio(double daemon, double forwarder) {
  return forwarder > 0 ? fmt::format("{:.2f}", daemon / forwarder) : "";
}

void write_delays(json_writer& json, const percentiles& delays) {
  if (delays.count == 0) {
    json.literal("null");
    return;
  }
  json.object([&] {
    for (const auto& [name, member] : reported) json.key(name).fixed(microseconds(delays.*member), 3);
  });
}

void write_side(json_writer& json, const comparison::side& side) {
  json.member("timed", side.timed.latency.count);
  write_delays(json.key("latency_us"), side.timed.latency);
  write_delays(json.key("send_lateness_us"), side.timed.send_lateness);
  json.member("lost_ticks", side.timed.lost_ticks);
  json.member("lost_estimates", side.timed.lost_answers);
  json.member("shed", side.timed.shed);
  json.member("sustained", side.timed.sustained());
  json.key("highest_rate").fixed(side.highest_rate.value_or(NAN), 0);
}

}  // namespace

std::string as_table(const comparison& result, const latency_settings& settings) {
  const trial& daemon = result.daemon.timed;
  const trial& bare = result.forwarder.timed;
  std::vector<std::vector<std::string>> rows{{"", "daemon", "forwarder", "ratio"}};
  const auto add_compared = [&rows](const std::string& name, double first, double second) {
    rows.push_back({name, whole(first), whole(second), ratio(first, second)});
  };
  const auto add_counts = [&rows](const std::string& name, std::uint64_t first, std::uint64_t second) {
    rows.push_back({name, with_commas(first), with_commas(second), ""});
  };
  for (const auto& [name, member] : reported)
    add_compared(fmt::format("{} (µs)", name), microseconds(daemon.latency.*member),
                 microseconds(bare.latency.*member));
  rows.push_back({"sender late, p99 (µs)", whole(microseconds(daemon.send_lateness.p99)),
                  whole(microseconds(bare.send_lateness.p99)), ""});
  add_counts("estimates timed", daemon.latency.count, bare.latency.count);
  add_counts("ticks lost", daemon.lost_ticks, bare.lost_ticks);
  add_counts("estimates lost", daemon.lost_answers, bare.lost_answers);
  add_counts("solves shed", daemon.shed, bare.shed);
  rows.push_back({"rate sustained", daemon.sustained() ? "yes" : "no", bare.sustained() ? "yes" : "no", ""});
  if (result.daemon.highest_rate && result.forwarder.highest_rate)
    add_compared("highest rate (ticks/s)", *result.daemon.highest_rate, *result.forwarder.highest_rate);
  return fmt::format("Tick to estimate at {} ticks/s {}, {}, for {}\n\n{}", whole(settings.rate),
                     settings.form.batches ? "in batches" : "as JSON", counted(result.symbols, "symbol"),
                     format_duration(settings.length), aligned(rows, 1));
}

std::string as_json(const comparison& result, const latency_settings& settings) {
  std::string out;
  json_writer json(out);
  json.object([&] {
    json.member("v", 1);
    json.key("rate").decimal(settings.rate);
    json.key("seconds").decimal(std::chrono::duration<double>(settings.length).count());
    json.member("wire", settings.form.batches ? "batch" : "json");
    json.member("symbols", result.symbols);
    json.member("windows_full", result.windows_full);
    json.key("daemon").object([&] { write_side(json, result.daemon); });
    json.key("forwarder").object([&] { write_side(json, result.forwarder); });
    if (!settings.max_p99) return;
    json.key("max_p99_us").decimal(microseconds(*settings.max_p99));
    json.member("passed", !miss(result.daemon.timed, settings));
  });
  return out + '\n';
}

std::optional<std::string> miss(const trial& daemon, const latency_settings& settings) {
  if (!settings.max_p99) return std::nullopt;
  if (daemon.latency.p99 > *settings.max_p99) {
    return fmt::format("p99 is {} µs, over --max-p99 {}", whole(microseconds(daemon.latency.p99)),
                       format_duration(*settings.max_p99));
  }
  if (!daemon.complete()) return "--max-p99 is missed: ticks or estimates were lost, or solves shed";
  return std::nullopt;
}

}  // namespace tickfit
