#include "daemon/live/symbol_health.hpp"

#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"
#include "daemon/live/live_log.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace tickfit {

void symbol_health::begin(std::span<const stored_silence> silences, bool was_fed) {
  was_fed_ = was_fed;
  // After a long stop the feeds get a moment to show which symbols still trade.
  const duration longest =
      settings_->retire_after - std::min<duration>(settings_->retire_after / 10, std::chrono::minutes{1});
  const timestamp now = clock_->wall();
  states_.resize(symbols_->names().size());
  for (const stored_silence& each : silences) {
    const symbol_id id = symbols_->find(each.symbol);
    if (id < states_.size())
      states_[id] = {.silence = now - std::clamp(each.since, now - longest, now), .usual_silence = each.usual};
  }
  ticked_.resize(symbols_->names().size());
  progress_.resize(ticked_.size());
  skip_interval();
  for (symbol_id id = 0; id < ticked_.size(); ++id) static_cast<void>(take_progress(id));
}

std::vector<stored_silence> symbol_health::silences() const {
  const timestamp now = clock_->wall();
  std::vector<stored_silence> all;
  all.reserve(symbols_->names().size());
  for (symbol_id id = 0; id < symbols_->names().size(); ++id) {
    const state symbol = id < states_.size() ? states_[id] : state{};
    if (!symbols_->names()[id].empty())
      all.push_back({symbols_->names()[id], now - symbol.silence, symbol.usual_silence});
  }
  return all;
}

timestamp symbol_health::last_arrival(const solve_record& solve) const {
  const series_info& series = *solve.info;
  const timestamp now = clock_->wall();
  timestamp oldest = now;
  for (const std::string& leg :
       series.composite != nullptr ? std::span{series.composite->legs} : std::span{&series.name, 1}) {
    const symbol_id id = symbols_->find(leg);
    const bool is_history = !was_fed_ && !(id < states_.size() && states_[id].heard);
    oldest = std::min(oldest, is_history ? solve.time : now - silence_of(id));
  }
  return oldest;
}

duration symbol_health::patience_with(const state& symbol) const noexcept {
  constexpr int usual_silences = 10;
  return std::max(settings_->stale_after, usual_silences * symbol.usual_silence);
}

duration symbol_health::stale_for(symbol_id id) const noexcept {
  return is_stale(id) ? std::max(states_[id].silence - patience_with(states_[id]), duration{}) : duration{};
}

bool symbol_health::take_progress(symbol_id id) {
  const symbol_clock now = engine_->clock_of(id);
  const progress before = progress_[id];
  progress_[id] = {now.used, now.held, now.newest, now.newest == before.newest ? before.newest_since : checked_};
  if (std::exchange(ticked_[id], 0) == 0) return false;
  if (now.held && now.held != before.held) return true;
  const duration stood_still = checked_ - progress_[id].newest_since;
  if (now.used == before.used || stood_still <= std::chrono::seconds{1}) return now.used != before.used;
  const std::optional<duration> step = settings_->engine.settings_for(symbols_->names()[id]).step;
  return !step || stood_still <= 2 * *step;
}

std::vector<symbol_id> symbol_health::check(bool feeds_have_news, bool may_retire) {
  constexpr int memory = 16;
  const steady_time now = clock_->steady();
  const duration elapsed = now - checked_;
  checked_ = now;
  const std::vector<std::string>& names = symbols_->names();
  states_.resize(names.size());
  ticked_.resize(names.size());
  progress_.resize(names.size());
  if (any_used_ || any_unused_) unused_ += elapsed;
  any_unused_ = any_unused_ || feeds_have_news;
  std::vector<symbol_id> gone_stale;
  std::vector<symbol_id> live_again;
  std::vector<symbol_id> idle;
  for (symbol_id id = 0; id < names.size(); ++id) {
    if (names[id].empty()) continue;
    state& symbol = states_[id];
    const duration patience = patience_with(symbol);
    if (take_progress(id)) {
      if (symbol.stale) live_again.push_back(id);
      // A halt counts only up to the patience, so that it teaches little.
      const duration change = (std::min(symbol.silence, patience) - symbol.usual_silence) / memory;
      symbol = {.heard = true, .usual_silence = symbol.usual_silence + change};
      any_used_ = true;
      any_unused_ = false;
      unused_ = {};
      continue;
    }
    symbol.silence += elapsed;
    if (may_retire && symbol.silence >= settings_->retire_after &&
        !std::ranges::binary_search(symbols_->choice().legs, names[id])) {
      idle.push_back(id);
    } else if (symbol.silence >= patience && !symbol.stale) {
      symbol.stale = true;
      if (!symbol.heard) alerts_->excuse_staleness(names[id]);
      gone_stale.push_back(id);
    }
  }
  announce(gone_stale, true);
  announce(live_again, false);
  if (!gone_stale.empty() || !live_again.empty()) check_composites();
  if (!idle.empty())
    log_line(fmt::format("retired after {} with no tick: {}", format_duration(settings_->retire_after), some_of(idle)));
  return idle;
}

void symbol_health::announce(std::span<const symbol_id> ids, bool stale) {
  if (!ids.empty()) log_line((stale ? "stale: " : "live again: ") + some_of(ids));
  for (const symbol_id id : ids)
    alerts_->raise(alert_kind::stale, symbols_->names()[id], stale, alert_reason::crossed, stale_for(id));
}

std::string symbol_health::some_of(std::span<const symbol_id> ids) const {
  const std::string first = printable(symbols_->names()[ids.front()]);
  return ids.size() == 1 ? first : fmt::format("{} and {}", first, counted(ids.size() - 1, "other symbol"));
}

void symbol_health::check_composites() {
  std::set<std::string> stale;
  for (const composite_settings& each : settings_->engine.composites) {
    if (std::ranges::none_of(each.legs, [this](const auto& leg) { return is_stale(symbols_->find(leg)); })) continue;
    stale.insert(each.name);
    if (stale_composites_.contains(each.name)) continue;
    const auto fell_silent = [this](const std::string& leg) {
      const symbol_id id = symbols_->find(leg);
      return is_stale(id) && states_[id].heard;
    };
    if (std::ranges::none_of(each.legs, fell_silent)) alerts_->excuse_staleness(each.name);
    duration longest{};
    for (const std::string& leg : each.legs) longest = std::max(longest, stale_for(symbols_->find(leg)));
    alerts_->raise(alert_kind::stale, each.name, true, alert_reason::crossed, longest);
  }
  for (const std::string& name : stale_composites_) {
    if (!stale.contains(name)) alerts_->raise(alert_kind::stale, name, false);
  }
  stale_composites_ = std::move(stale);
}

void symbol_health::forget(symbol_id id, std::string_view name) {
  if (is_stale(id)) alerts_->raise(alert_kind::stale, name, false, alert_reason::retired);
  if (id < states_.size()) states_[id] = {};
  if (id < ticked_.size()) ticked_[id] = 0;
  if (id < progress_.size()) progress_[id] = {};
}

void symbol_health::describe(daemon_status& status) const {
  constexpr std::size_t most_named = 100;
  if (any_unused_ && unused_ >= settings_->stale_after) status.unused_seconds = seconds_in(unused_);
  for (symbol_id id = 0; id < states_.size(); ++id) {
    if (!states_[id].stale) continue;
    ++status.stale;
    if (status.stale <= most_named) status.stale_symbols.push_back(symbols_->names()[id]);
  }
}

}  // namespace tickfit
