#include "adapters/output/messages.hpp"

#include "adapters/output/topics.hpp"
#include "adapters/text/percent_escape.hpp"
#include "adapters/text/time_text.hpp"

#include <fmt/format.h>

namespace tickfit {
namespace {

std::string text_of_rule(const alert& change, const alert_rule& rule) {
  if (!change.value) return fmt::format("{}.{} has no value any more", rule.fit, rule.parameter);
  return fmt::format("{}.{} is {:.4g}, {} {}{} {}", rule.fit, rule.parameter, *change.value,
                     rule.absolute ? "with a size" : "which is", change.on ? "" : "no longer ",
                     rule.above ? "above" : "below", change.on ? rule.on : rule.off);
}

void write_hedge(json_writer& json, const hedge_ratios& hedge) {
  json.object([&] {
    json.key("ratios").object([&] {
      for (std::size_t i = 0; i < hedge.legs.size(); ++i) json.member(hedge.legs[i], hedge.ratios[i]);
    });
    const auto write_ends = [&](std::string_view name, double sign) {
      json.key(name).object([&] {
        for (std::size_t i = 0; i < hedge.margins.size(); ++i)
          json.member(hedge.legs[i], hedge.ratios[i] + sign * hedge.margins[i]);
      });
    };
    if (!hedge.margins.empty()) {
      write_ends("low", -1);
      write_ends("high", 1);
    }
    json.member("offset", 0.0);  // Version 1 of the message has it.
  });
}

void write_curves(json_writer& json, std::span<const curve> curves) {
  json.object([&] {
    for (const curve& each : curves) {
      json.key(each.name).object([&] {
        for (const auto& [column, values] : each.columns) json.key(column).values(values);
      });
    }
  });
}

}  // namespace

std::optional<std::string_view> direction_of(const alert& change) {
  if (change.kind != alert_kind::volatility || !change.on) return std::nullopt;
  return "up";
}

std::string alert_text(const alert& change) {
  if (change.rule != nullptr) return text_of_rule(change, *change.rule);
  const double value = change.value.value_or(0);
  switch (change.kind) {
  case alert_kind::reversion:
    if (!change.value) return "mean reversion can no longer be measured";
    return fmt::format("mean reversion has {} (score {:.1f})", change.on ? "appeared" : "vanished", value);
  case alert_kind::volatility:
    if (!change.on) return "volatility is no longer unusual";
    return fmt::format("volatility is up: recent moves are {:.2f} times the earlier ones", value);
  case alert_kind::thin:
    if (!change.on) return "no longer thin";
    return fmt::format("thin: {:.0f}% of steps are zero; try a longer --step", 100 * value);
  case alert_kind::possible_split:
    if (!change.on) return "no unexplained move of a split's size is left in the window";
    return fmt::format("{} moved on {} as if by a split with the ratio {:.6g}", change.symbol, format_date(change.date),
                       value);
  case alert_kind::clock_jump:
    return change.on ? "the newest ticks had wrong times; estimates resume after a break"
                     : "the ticks with wrong times have left the window";
  case alert_kind::stale: return change.on ? "no tick has come lately; its estimates are old" : "no longer stale";
  default: return change.on ? "the feed has fallen silent" : "the feed is live again";
  }
}

void append_alert_topic(std::string& out, const alert& change) {
  out.append(topics::alert).append(change.name()).append(1, '.');
  append_percent_escaped(out, change.series);
  out += ' ';
}

void append_estimate_topic(std::string& out, std::string_view fit, std::string_view series) {
  out.append(topics::estimate).append(fit).append(1, '.');
  append_percent_escaped(out, series);
  out += ' ';
}

void write_alert(json_writer& json, const alert& change) {
  json.member("v", 1);
  json.member("series", change.series);
  json.member("kind", change.name());
  json.member("state", change.on ? "on" : "off");
  json.member("direction", direction_of(change));
  json.member("time", change.time);
  json.member("value", change.value);
  if (!change.on) json.member("reason", name(change.reason));
  if (change.kind == alert_kind::possible_split && change.on) {
    json.member("symbol", change.symbol);
    json.member("date", format_date(change.date));
  }
  if (change.restored) json.member("restored", true);
  json.member("text", alert_text(change));
}

void append_mark_topic(std::string& out, std::string_view series) {
  out += topics::mark;
  append_percent_escaped(out, series);
  out += ' ';
}

void write_mark(json_writer& json, const mark& present) {
  json.member("v"_key, 1);
  json.member("series"_key, present.series);
  json.member("time"_key, present.time);
  json.member("last"_key, present.last);
  json.member("z"_key, present.z);
  json.member("as_of"_key, present.as_of);
  json.member("seq"_key, present.seq);
  write_flags(json.key("flags"_key), present.flags);
}

void write_quantity(json_writer& json, const quantity& number) {
  json.object([&] {
    json.member("value"_key, number.value);
    json.member("se"_key, number.se);
    json.member("low"_key, number.low);
    json.member("high"_key, number.high);
  });
}

void write_flags(json_writer& json, flag_set flags) {
  json.array([&] { flags.for_each([&json](flag raised) { json.value(name(raised)); }); });
}

void write_estimate(json_writer& json, const solve_result& solve, const estimate& result, bool with_curves) {
  json.member("v"_key, 1);
  json.member("series"_key, solve.series);
  if (!solve.legs.empty()) json.key("legs"_key).values(solve.legs);
  json.member("fit"_key, result.fit->name);
  json.member("seq"_key, solve.seq);
  json.member("time"_key, solve.time);
  json.member("as_of"_key, solve.as_of);
  if (solve.settings != nullptr && solve.settings->refit > 1) json.member("fitted"_key, solve.fitted_at(result));
  json.member("status"_key, name(result.status));
  if (result.verdict != verdict::none) json.member("verdict"_key, name(result.verdict));
  json.member("n"_key, result.n);
  json.member("unit"_key, solve.unit);
  json.member("last"_key, solve.last);
  if (!solve.last_of_legs.empty()) json.key("last"_key).values(solve.last_of_legs);
  write_flags(json.key("flags"_key), result.flags);
  json.key("params"_key).object([&] {
    for (std::size_t i = 0; i < result.parameters.size(); ++i) {
      if (const parameter& number = result.parameters[i]) write_quantity(json.key(result.declared[i].name), *number);
    }
  });
  if (!solve.hedge.legs.empty()) write_hedge(json.key("hedge"_key), solve.hedge);
  if (with_curves) write_curves(json.key("curves"_key), result.curves);
}

}  // namespace tickfit
