#include "engine/alert_watch.hpp"

#include "engine/fit_set.hpp"

#include <array>
#include <stdexcept>

namespace tickfit {
namespace {

constexpr auto kind_names = std::to_array<std::string_view>(
    {"reversion", "volatility", "thin", "possible_split", "clock_jump", "rule", "stale", "feed"});

// Each pair is far enough apart that an alert does not flap.
constexpr double reversion_on_p_value = 0.001;
constexpr double reversion_off_p_value = 0.1;
constexpr double thin_on_share = 0.75;
constexpr double thin_off_share = 0.65;

std::size_t place_of(const series_settings& settings, const alert_rule& rule) {
  return static_cast<std::size_t>(std::ranges::find(settings.fits, rule.fit) - settings.fits.begin());
}

std::size_t place_of(std::span<const parameter_declaration> declared, std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(declared, name, &parameter_declaration::name) - declared.begin());
}

bool is_plain_name(std::string_view text) noexcept {
  constexpr std::size_t longest = 64;
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  return !text.empty() && text.size() <= longest && text.find_first_not_of(allowed) == std::string_view::npos;
}

}  // namespace

std::string_view name(alert_kind kind) noexcept {
  return kind_names[static_cast<std::size_t>(kind)];
}

std::string_view name(alert_reason reason) noexcept {
  static constexpr auto names = std::to_array<std::string_view>({"crossed", "no_value", "retired"});
  return names[static_cast<std::size_t>(reason)];
}

void alert_watch::check(const series_settings& settings, std::size_t dimension) {
  const auto& rules = settings.alert_rules;
  if (rules.size() > max_alert_rules)
    throw std::invalid_argument("a series has at most " + std::to_string(max_alert_rules) + " alert rules");
  for (const alert_rule& rule : rules) {
    if (!is_plain_name(rule.name)) throw std::invalid_argument("an alert's name is 1 to 64 letters, digits, _ and -");
    const auto require = [&rule](bool holds, const std::string& fault) {
      if (!holds) throw std::invalid_argument("the alert " + rule.name + ' ' + fault);
    };
    require(std::ranges::count(kind_names, rule.name) == 0 &&
                std::ranges::count(rules, rule.name, &alert_rule::name) == 1,
            "has the name of another");
    require(place_of(settings, rule) < settings.fits.size(), "needs the fit " + rule.fit);
    const auto declared = find_fit(rule.fit)->parameters(settings.context(min_samples, dimension));
    std::string known;
    for (const parameter_declaration& each : declared) known += (known.empty() ? "" : ", ") + each.name;
    require(std::ranges::count(declared, rule.parameter, &parameter_declaration::name) > 0,
            "needs a parameter of " + rule.fit + ": " + known);
    require(usable(rule.on) && usable(rule.off) && (rule.above ? rule.off <= rule.on : rule.off >= rule.on),
            std::string("must turn off at a level no ") + (rule.above ? "higher" : "lower") + " than it turns on at");
  }
}

alert_watch::alert_watch(const series_info& series)
    : series_(&series), settings_(series.settings.get()), values_(first_rule + settings_->alert_rules.size()),
      times_(values_.size()) {
  const auto found = std::ranges::find_if(series.fits, [](const auto* fit) { return fit->has(role::verdict); });
  if (settings_->reversion_alert && found != series.fits.end()) {
    reversion_fit_ = found - series.fits.begin();
    needed_fits_ = 1U << *reversion_fit_;
    score_place_ = place_of(series.parameters[*reversion_fit_], "score");
    p_value_place_ = place_of(series.parameters[*reversion_fit_], "p_value");
  }
  const auto marked = std::ranges::find_if(series.fits, [](const auto* fit) { return fit->z_of != nullptr; });
  if (settings_->mark && marked != series.fits.end()) {
    mark_fit_ = marked - series.fits.begin();
    needed_fits_ |= 1U << *mark_fit_;
  }
  for (const alert_rule& rule : settings_->alert_rules) needed_fits_ |= 1U << place_of(*settings_, rule);
  reads_only_verdict_ = !settings_->mark && settings_->alert_rules.empty();
}

void alert_watch::see_sample(const volatility_stage& volatility, const occasion& now) {
  if (!settings_->volatility_alert) return;
  const usual_move& moves = volatility.forecaster().moves();
  const double zero_share = 1 - moves.share();
  const bool is_thin =
      moves.steps() >= min_samples && zero_share > (is_on(alert_kind::thin) ? thin_off_share : thin_on_share);
  if (is_thin != is_on(alert_kind::thin)) set(alert_kind::thin, is_thin, zero_share, now);
  const volatility_alarm& alarm = volatility.alarm();
  if (alarm.is_on() != is_on(alert_kind::volatility)) set(alert_kind::volatility, alarm.is_on(), alarm.ratio(), now);
}

void alert_watch::test_reversion(const estimate& fitted, const occasion& now) {
  if (fitted.held || fitted.status == status::too_fast) return;
  const parameter& score = fitted.parameters[score_place_];
  const parameter& chance = fitted.parameters[p_value_place_];
  const double p_value = chance ? chance->value : 1;
  const bool on = is_on(alert_kind::reversion) ? p_value <= reversion_off_p_value
                                               : p_value < reversion_on_p_value && fitted.verdict == verdict::reverting;
  set(alert_kind::reversion, on, score ? std::optional{score->value} : std::nullopt, now);
}

bool alert_watch::rules_out_change(fit_set& fits) const noexcept {
  return reads_only_verdict_ && reversion_fit_ && !is_on(alert_kind::reversion) &&
         fits.rules_out_reversion(*reversion_fit_, reversion_on_p_value);
}

void alert_watch::see_solve(std::span<const estimate> estimates, const occasion& now) {
  if (reversion_fit_) test_reversion(estimates[*reversion_fit_], now);
  for (std::size_t i = 0; i < settings_->alert_rules.size(); ++i) {
    const alert_rule& rule = settings_->alert_rules[i];
    const parameter number = estimates[place_of(*settings_, rule)][rule.parameter];
    test_rule(i, number ? std::optional{number->value} : std::nullopt, now);
  }
}

void alert_watch::test_rule(std::size_t index, std::optional<double> value, const occasion& now) {
  const alert_rule& rule = settings_->alert_rules[index];
  const double compared = rule.absolute ? std::abs(value.value_or(0)) : value.value_or(0);
  const double level = on_[first_rule + index] ? rule.off : rule.on;
  set(first_rule + index, value && (rule.above ? compared > level : compared < level), value, now);
}

std::optional<double> alert_watch::z_of(std::span<const estimate> estimates, double level) const {
  if (!mark_fit_) return std::nullopt;
  const estimate& latest = estimates[*mark_fit_];
  return latest.fit->z_of(latest.parameters, level);
}

void alert_watch::see_mark(const mark& present, const occasion& now) {
  for (std::size_t i = 0; i < settings_->alert_rules.size() && present.z; ++i) {
    const alert_rule& rule = settings_->alert_rules[i];
    if (rule.parameter == "z" && place_of(*settings_, rule) == mark_fit_) test_rule(i, present.z, now);
  }
}

void alert_watch::suspect_split(std::string_view symbol, std::chrono::sys_days date, double ratio,
                                const occasion& now) {
  split_symbol_ = symbol;
  split_date_ = date;
  on_.reset(static_cast<std::size_t>(alert_kind::possible_split));
  set(alert_kind::possible_split, true, ratio, now);
}

void alert_watch::see_faults(bool has_suspects, bool has_clock_jump, const occasion& now) {
  if (!has_suspects) set(alert_kind::possible_split, false, std::nullopt, now);
  set(alert_kind::clock_jump, has_clock_jump, std::nullopt, now);
}

void alert_watch::set(std::size_t place, bool on, std::optional<double> value, const occasion& now) {
  if (on_[place] == on) return;
  on_[place] = on;
  values_[place] = value;
  times_[place] = now.time;
  now.sink->alerted(describe(place, now));
}

alert alert_watch::describe(std::size_t place, const occasion& now) const {
  const alert_rule* const rule = place < first_rule ? nullptr : &settings_->alert_rules[place - first_rule];
  alert change{now.series, static_cast<alert_kind>(std::min(place, first_rule)), on_[place], now.time, values_[place],
               rule};
  const bool watches_estimate = change.kind == alert_kind::rule || change.kind == alert_kind::reversion;
  if (watches_estimate && !change.value) change.reason = alert_reason::no_value;
  if (retiring_) change.reason = alert_reason::retired;
  if (change.kind == alert_kind::possible_split) {
    change.symbol = split_symbol_;
    change.date = split_date_;
  }
  return change;
}

void alert_watch::restate(const occasion& now) const {
  for (std::size_t place = 0; place < values_.size(); ++place) {
    alert standing = describe(place, now);
    standing.restored = true;
    standing.time = times_[place].value_or(now.time);
    if (standing.on) now.sink->alerted(standing);
  }
}

void alert_watch::end(const occasion& now, const series_settings* successor) {
  retiring_ = true;
  for (std::size_t place = 0; place < values_.size(); ++place) {
    if (successor == nullptr || !find(*successor, describe(place, now).name())) set(place, false, std::nullopt, now);
  }
}

std::optional<std::size_t> alert_watch::find(const series_settings& settings, std::string_view alert) {
  const auto rule = std::ranges::find(settings.alert_rules, alert, &alert_rule::name);
  if (rule != settings.alert_rules.end()) return first_rule + (rule - settings.alert_rules.begin());
  const auto place = static_cast<std::size_t>(std::ranges::find(kind_names, alert) - kind_names.begin());
  if (place >= first_rule) return std::nullopt;
  const auto kind = static_cast<alert_kind>(place);
  const auto gives_verdict = [](const std::string& fit) { return find_fit(fit)->has(role::verdict); };
  if (kind == alert_kind::reversion && !(settings.reversion_alert && std::ranges::any_of(settings.fits, gives_verdict)))
    return std::nullopt;
  if ((kind == alert_kind::volatility || kind == alert_kind::thin) && !settings.volatility_alert) return std::nullopt;
  return place;
}

std::vector<stored_series::standing_alert> alert_watch::standing() const {
  std::vector<stored_series::standing_alert> alerts;
  for (std::size_t place = 0; place < values_.size(); ++place) {
    const alert each = describe(place, {});
    if (each.on) alerts.push_back({std::string(each.name()), each.value, std::string(each.symbol), each.date});
  }
  return alerts;
}

std::optional<timestamp>* alert_watch::beginning_of(std::string_view alert) {
  const std::optional<std::size_t> place = find(*settings_, alert);
  return place ? &times_[*place] : nullptr;
}

void alert_watch::resume(std::span<const stored_series::standing_alert> alerts) {
  const auto legs = series_->composite != nullptr ? std::span{series_->composite->legs} : std::span{&series_->name, 1};
  for (const stored_series::standing_alert& each : alerts) {
    const std::optional<std::size_t> place = find(*settings_, each.name);
    if (!place) continue;
    on_[*place] = true;
    values_[*place] = each.value;
    if (const auto leg = std::ranges::find(legs, each.symbol); leg != legs.end()) {
      split_symbol_ = *leg;
      split_date_ = each.date;
    }
  }
}

}  // namespace tickfit
