#include "adapters/settings/alert_config.hpp"

#include "adapters/text/strings.hpp"

#include <array>
#include <fmt/core.h>
#include <utility>

namespace tickfit {
namespace {

/// The trimmed text before `place`, and that after the `width` bytes there.
std::pair<std::string_view, std::string_view> split_at(std::string_view text, std::size_t place, std::size_t width) {
  if (place == std::string_view::npos) return {trimmed(text), {}};
  return {trimmed(text.substr(0, place)), trimmed(text.substr(place + width))};
}

/// As the user writes it, without its name.
std::string rule_text(const alert_rule& rule) {
  return fmt::format("{0}{1}.{2}{0} {3} {4} until {5}", rule.absolute ? "|" : "", rule.fit, rule.parameter,
                     rule.above ? '>' : '<', rule.on, rule.off);
}

}  // namespace

alert_rule resolve_rule(const setting& given) {
  constexpr std::string_view until = "until";
  const auto [name, condition] = split_at(given.value, given.value.find(':'), 1);
  const std::size_t sign = condition.find_first_of("<>");
  auto [subject, levels] = split_at(condition, sign, 1);
  const bool absolute = subject.size() > 2 && subject.front() == '|' && subject.back() == '|';
  if (absolute) subject = subject.substr(1, subject.size() - 2);
  const auto [fit, member] = split_at(subject, subject.find('.'), 1);
  const auto [on, off] = split_at(levels, levels.find(until), until.size());
  if (member.empty() || on.empty() || on.front() == '=' || (off.empty() && on != levels))
    given.refuse("must be like 'wide: |ou.z| > 2.5 until 1' or 'quick: ou.half_life < 30'");
  const auto level = [&given](std::string_view text) {
    return setting{given.key, std::string(text), given.origin}.number(-max_magnitude, max_magnitude);
  };
  return {printable(name),
          printable(fit),
          printable(member),
          condition[sign] == '>',
          absolute,
          level(on),
          level(off.empty() ? on : off)};
}

void resolve_alerts(const setting_list& given, series_settings& settings) {
  static constexpr auto mutable_kinds = std::to_array<std::string_view>({"reversion", "volatility", "none"});
  for (const setting& kind : given.items("mute")) {
    const std::size_t place = kind.choice(mutable_kinds);
    settings.reversion_alert = settings.reversion_alert && place != 0;
    settings.volatility_alert = settings.volatility_alert && place != 1;
  }
  for (const setting& rule : given.all("alert")) {
    if (!rule.value.empty()) settings.alert_rules.push_back(resolve_rule(rule));
  }
}

std::string alerts_as_flags(const series_settings& settings) {
  std::string flags;
  if (!settings.reversion_alert) flags += " --mute reversion";
  if (!settings.volatility_alert) flags += " --mute volatility";
  for (const alert_rule& rule : settings.alert_rules)
    flags += fmt::format(" --alert '{}: {}'", rule.name, rule_text(rule));
  return flags;
}

}  // namespace tickfit
