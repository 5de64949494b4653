#include "adapters/output/alert_json.hpp"

#include "adapters/text/percent_escape.hpp"
#include "adapters/text/time_text.hpp"
#include "adapters/text/json_text.hpp"
#include "adapters/bus/topics.hpp"

#include <fmt/core.h>

namespace tickfit {
namespace {

std::string_view direction_of(const alert& change) {
  return change.value.value_or(0) > 1 ? "up" : "down";
}

std::string text_of_rule(const alert& change, const alert_rule& rule) {
  if (!change.value) return fmt::format("{}.{} has no value any more", rule.fit, rule.parameter);
  return fmt::format("{}.{} is {:.4g}, {} {}{} {}", rule.fit, rule.parameter, *change.value,
                     rule.absolute ? "with a size" : "which is", change.on ? "" : "no longer ",
                     rule.above ? "above" : "below", change.on ? rule.on : rule.off);
}

}  // namespace

std::string alert_text(const alert& change) {
  if (change.rule != nullptr) return text_of_rule(change, *change.rule);
  const double value = change.value.value_or(0);
  switch (change.kind) {
  case alert_kind::reversion:
    if (!change.value) return "mean reversion can no longer be measured";
    return fmt::format("mean reversion has {} (score {:.1f})", change.on ? "appeared" : "vanished", value);
  case alert_kind::volatility:
    if (!change.on) return "volatility is like the window's again";
    return fmt::format("volatility is {}: recent moves are {:.2f} times the window's", direction_of(change), value);
  case alert_kind::thin:
    if (!change.on) return "no longer too thin for the volatility test";
    return fmt::format("too thin for the volatility test: {:.0f}% of steps are zero; try a longer --step", 100 * value);
  case alert_kind::stale: return change.on ? "no tick has come lately; its estimates are old" : "no longer stale";
  default: return change.on ? "the feed has fallen silent" : "the feed is live again";
  }
}

void append_alert_topic(std::string& out, const alert& change) {
  out.append(topics::alert).append(change.name()).append(1, '.');
  append_percent_escaped(out, change.series);
  out += ' ';
}

void append_alert(std::string& out, const alert& change) {
  append_json_string(out.append(R"({"v":1,"series":)"), change.series);
  out.append(R"(,"kind":")").append(change.name()).append(R"(","state":")").append(change.on ? "on" : "off");
  if (change.kind == alert_kind::volatility && change.on) out.append(R"(","direction":")").append(direction_of(change));
  append_time(out.append(R"(","time":")"), change.time);
  out += '"';
  if (change.value) append_number(out.append(R"(,"value":)"), *change.value);
  if (change.restored) out += R"(,"restored":true)";
  append_json_string(out.append(R"(,"text":)"), alert_text(change));
  out += '}';
}

}  // namespace tickfit
