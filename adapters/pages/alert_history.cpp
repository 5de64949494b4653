#include "adapters/pages/alert_history.hpp"

#include "adapters/output/messages.hpp"
#include "adapters/output/session_dates.hpp"
#include "adapters/pages/drawn_numbers.hpp"
#include "adapters/pages/history_fields.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace tickfit {
namespace {

constexpr std::size_t most_alert_sources = 256;

}  // namespace

void write_shown_alert(json_writer& json, const alert& change, const solve_result* solve) {
  json.object([&] {
    write_alert(json, change);
    if (solve != nullptr) json.member("session", session_ending_at(change.time, *solve));
  });
}

std::string_view alert_history::source::name() const noexcept {
  return kind == alert_kind::rule ? rule.name : tickfit::name(kind);
}

std::uint8_t alert_history::source_of(const alert& change) {
  const auto found = std::ranges::find_if(sources_, [&](const source& each) {
    return each.kind == change.kind && each.symbol == change.symbol &&
           (change.rule == nullptr || each.rule == *change.rule);
  });
  if (found != sources_.end()) return static_cast<std::uint8_t>(found - sources_.begin());
  if (sources_.size() == most_alert_sources) {  // Only reloads can make so many, and the oldest gives way.
    std::erase_if(entries_, [](const entry& each) { return each.source == 0; });
    for (entry& each : entries_) --each.source;
    sources_.erase(sources_.begin());
  }
  sources_.push_back({change.kind, change.rule != nullptr ? *change.rule : alert_rule{}, std::string(change.symbol)});
  return static_cast<std::uint8_t>(sources_.size() - 1);
}

void alert_history::add(const alert& change, std::size_t most) {
  const auto date = static_cast<std::int32_t>(change.date.time_since_epoch().count());
  const std::uint8_t place = source_of(change);
  entries_.push_back({change.time, change.value.value_or(NAN), date, place, change.reason, change.on, change.restored});
  if (entries_.size() > most) shrink(most);
}

void alert_history::shrink(std::size_t most) {
  constexpr std::size_t share_dropped = 8;
  while (entries_.size() > most) {
    std::vector<std::size_t> counts(sources_.size());
    for (const entry& each : entries_) ++counts[each.source];
    const auto largest = std::ranges::max_element(counts);
    const auto place = static_cast<std::uint8_t>(largest - counts.begin());
    std::size_t to_drop = *largest / share_dropped + 1;
    sources_[place].left_out += to_drop;
    std::size_t kept = 0;
    for (const entry& each : entries_) {
      if (each.source != place || to_drop == 0) {
        entries_[kept++] = each;
        continue;
      }
      --to_drop;
      sources_[place].last_left_out = each.time;
    }
    entries_.resize(kept);
  }
  entries_.shrink_to_fit();
}

alert alert_history::read(const entry& kept, std::string_view series) const {
  const source& from = sources_[kept.source];
  return {.series = series,
          .kind = from.kind,
          .on = kept.on,
          .time = kept.time,
          .value = std::isnan(kept.value) ? std::nullopt : std::optional{kept.value},
          .rule = from.kind == alert_kind::rule ? &from.rule : nullptr,
          .reason = kept.reason,
          .symbol = from.symbol,
          .date = std::chrono::sys_days{std::chrono::days{kept.date}},
          .restored = kept.restored};
}

std::optional<alert> alert_history::start_repeated_by(const alert& change) const {
  constexpr std::chrono::seconds same_silence{5};
  if (!change.on || !(change.restored || change.kind == alert_kind::stale)) return std::nullopt;
  for (const entry& each : std::views::reverse(entries_)) {
    if (sources_[each.source].name() != change.name()) continue;
    // A silence that goes on is dated anew by each daemon, to about the same time.
    const bool is_same = change.restored || change.time < each.time + same_silence;
    return each.on && is_same ? std::optional{read(each, change.series)} : std::nullopt;
  }
  return std::nullopt;
}

std::vector<alert> alert_history::all(std::string_view series) const {
  std::vector<alert> alerts;
  alerts.reserve(entries_.size());
  for (const entry& each : entries_) alerts.push_back(read(each, series));
  return alerts;
}

void alert_history::write(json_writer& json, const solve_result& solve) const {
  json.key("alerts").array(std::views::reverse(entries_),
                           [&](const entry& each) { write_shown_alert(json, read(each, solve.series), &solve); });
  json.key("alerts_left_out").array(sources_, [&](const source& each) {
    if (each.left_out == 0) return;
    json.object([&] {
      json.member("kind", each.name());
      json.member("count", each.left_out);
      json.member("until", milliseconds_of(session_ending_at(each.last_left_out, solve).value_or(each.last_left_out)));
    });
  });
}

void alert_history::pack(std::string& out) const {
  using namespace byte_fields;
  put_number(out, sources_.size());
  for (const source& each : sources_) {
    const alert_rule& rule = each.rule;
    put_enum(out, each.kind);
    for (const std::string* const text : {&rule.name, &rule.fit, &rule.parameter}) put_text(out, *text);
    for (const bool holds : {rule.above, rule.absolute}) put_number(out, std::uint64_t{holds});
    for (const double level : {rule.on, rule.off}) put_raw(out, level);
    put_text(out, each.symbol);
    put_number(out, each.left_out);
    put_raw(out, each.last_left_out);
  }
  put_number(out, entries_.size());
  for (const entry& each : entries_) {
    put_raw(out, each.time);
    put_raw(out, each.value);
    put_raw(out, each.date);
    put_number(out, each.source);
    put_enum(out, each.reason);
    for (const bool holds : {each.on, each.restored}) put_number(out, std::uint64_t{holds});
  }
}

alert_history alert_history::unpack(std::string_view& bytes) {
  using namespace byte_fields;
  const auto text = [&bytes] { return std::string(take_text(bytes)); };
  const auto truth = [&bytes] { return take_number(bytes) != 0; };
  alert_history history;
  for (std::uint64_t left = take_number(bytes); left > 0; --left) {
    history.sources_.push_back(
        {take_enum(bytes, alert_kind::feed),
         {text(), text(), text(), truth(), truth(), take_raw<double>(bytes), take_raw<double>(bytes)},
         text(),
         take_number(bytes),
         take_raw<timestamp>(bytes)});
  }
  require(history.sources_.size() <= most_alert_sources);
  for (std::uint64_t left = take_number(bytes); left > 0; --left) {
    history.entries_.push_back({take_raw<timestamp>(bytes), take_raw<double>(bytes), take_raw<std::int32_t>(bytes),
                                static_cast<std::uint8_t>(take_number(bytes)), take_enum(bytes, alert_reason::retired),
                                truth(), truth()});
    require(history.entries_.back().source < history.sources_.size());
  }
  return history;
}

}  // namespace tickfit
