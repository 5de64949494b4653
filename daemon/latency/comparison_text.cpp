#include "daemon/latency/comparison.hpp"
#include "adapters/output/text_grid.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"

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

std::string as_json(const percentiles& delays) {
  if (delays.count == 0) return "null";
  std::string out;
  for (const auto& [name, member] : reported)
    out += fmt::format(R"({}"{}":{:.3f})", out.empty() ? '{' : ',', name, microseconds(delays.*member));
  return out + '}';
}

std::string as_json(const comparison::side& side) {
  const trial& timed = side.timed;
  return fmt::format(
      R"({{"timed":{},"latency_us":{},"send_lateness_us":{},"lost_ticks":{},"lost_estimates":{},"shed":{},"sustained":{},"highest_rate":{}}})",
      timed.latency.count, as_json(timed.latency), as_json(timed.send_lateness), timed.lost_ticks, timed.lost_answers,
      timed.shed, timed.sustained(), side.highest_rate ? fmt::format("{:.0f}", *side.highest_rate) : "null");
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
  const std::string verdict = settings.max_p99
                                  ? fmt::format(R"(,"max_p99_us":{},"passed":{})", microseconds(*settings.max_p99),
                                                !miss(result.daemon.timed, settings))
                                  : "";
  return fmt::format(
      R"({{"v":1,"rate":{},"seconds":{},"wire":"{}","symbols":{},"windows_full":{},"daemon":{},"forwarder":{}{}}})"
      "\n",
      settings.rate, std::chrono::duration<double>(settings.length).count(), settings.form.batches ? "batch" : "json",
      result.symbols, result.windows_full, as_json(result.daemon), as_json(result.forwarder), verdict);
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
