#include "adapters/output/reasons.hpp"

#include "adapters/output/glossary.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/volatility/volatility_forecaster.hpp"

#include <fmt/core.h>

namespace tickfit {
namespace {

std::string_view usual_meaning(std::string_view word) {
  const auto* const found = std::ranges::find_if(glossary, [word](const auto& each) { return each.first == word; });
  return found != glossary.end() ? found->second : std::string_view{};
}

bool has_estimated_ratios(const solve_result& solve) noexcept {
  return solve.info->composite != nullptr && solve.info->composite->kind == composite::hedged_spread;
}

std::string why_warming(const solve_result& solve, const estimate& fitted) {
  const series_settings& settings = *solve.settings;
  const fit_declaration& fit = *fitted.fit;
  const bool has_window = !fit.has(role::risk);
  const std::size_t least_in_window = fit.takes_few_bars && settings.bars ? min_bars : min_samples;
  const std::size_t least = has_window ? least_in_window : volatility_forecaster::fewest_samples;
  if (has_window && settings.window.value_or(least) < least)
    return fmt::format("it needs a --window of {} samples or more", least);
  if (fitted.n >= least) return "this method needs more samples";
  const bool follows_holding = fit.has(role::risk) || fit.has(role::forecast) || takes_differences(settings.transform);
  const bool awaits_ratios = follows_holding && has_estimated_ratios(solve);
  return fmt::format("its estimates begin at {} samples{}", least,
                     awaits_ratios ? ", counted from a quarter of the way through the hedge window" : "");
}

/// The meanings that depend on the series and its settings. Empty for the others.
std::string meaning_on_data(std::string_view word, const solve_result& solve, const estimate& fitted) {
  const bool bars = solve.settings->bars;
  const bool gives_verdict = fitted.fit->has(role::verdict);
  if (word == "warming") return why_warming(solve, fitted);
  if (word == "short_window" && !bars)
    return "on under 3,600 samples of ticks, a passing swing can look like reversion";
  if (word == "short_window" || (word == "ok" && gives_verdict && fitted.flags.has(flag::short_window)))
    return fmt::format("a window of under {} bars gets no verdict", min_samples);
  if (word == "too_fast" && takes_differences(solve.settings->transform))
    return "it reverts within one step, as returns do; try --transform level or log";
  if (word == "too_fast" && bars) return "it reverts within one bar, so measuring it takes finer data";
  if (word == "stale_samples" && gives_verdict && has_estimated_ratios(solve))
    return "a leg moves so seldom that its catching up may be what reverts; try a longer --step";
  return {};
}

/// Whether `subject` is `name`, or a group's `name_1`, `name_2` and so on.
bool goes_by(std::string_view subject, std::string_view name) noexcept {
  return consume(subject, name) && (subject.empty() || (subject.size() > 1 && is_digit(subject[1])));
}

}  // namespace

std::string_view state_word(const estimate& fitted) noexcept {
  return fitted.verdict != verdict::none ? name(fitted.verdict) : name(fitted.status);
}

std::string meaning_of(std::string_view word, const solve_result& solve, const estimate& fitted) {
  if (word == "unresolved" && has_estimated_ratios(solve) && solve.hedge.legs.empty())
    return "a leg has not moved enough in the window, so there is no hedge ratio";
  for (const flag veto : {flag::smooth, flag::uneven_volatility}) {
    if (word == "no_evidence" && fitted.flags.has(veto))
      return fmt::format("the verdict is withheld, as {}", usual_meaning(name(veto)));
  }
  const std::vector<remark>& own = fitted.fit->meanings;
  if (const auto found = std::ranges::find(own, word, &remark::subject); found != own.end())
    return std::string(found->text);
  // An estimate that was read from the bus has no settings.
  const std::string on_data = solve.settings != nullptr ? meaning_on_data(word, solve, fitted) : "";
  return on_data.empty() ? std::string(usual_meaning(word)) : on_data;
}

std::string why_absent(std::string_view subject, const solve_result& solve, const estimate& fitted) {
  if (fitted.status != status::ok) return meaning_of(name(fitted.status), solve, fitted);
  const auto is_subject = [subject](std::string_view name) { return goes_by(subject, name); };
  const fit_declaration& fit = *fitted.fit;
  const bool needs_reversion = std::ranges::any_of(fit.only_reverting, is_subject);
  if (needs_reversion && fitted.verdict == verdict::no_evidence) return "given only while reversion is shown";
  if (const auto found = std::ranges::find_if(fit.absences, is_subject, &remark::subject); found != fit.absences.end())
    return std::string(found->text);
  const bool lacks_verdict = fit.has(role::verdict) && fitted.verdict == verdict::none;
  if (lacks_verdict || fitted.verdict == verdict::nonstationary) return meaning_of(state_word(fitted), solve, fitted);
  return "the fit does not give it with these settings on this window";
}

}  // namespace tickfit
