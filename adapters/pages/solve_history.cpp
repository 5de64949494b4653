#include "adapters/pages/solve_history.hpp"

#include "adapters/pages/series_facts.hpp"
#include "adapters/text/byte_fields.hpp"

#include <fmt/format.h>

namespace tickfit {
namespace {

/// The sample, each parameter and each hedge ratio. A column's key tells what its numbers are measured in, so that
/// logarithms never continue a line of prices.
std::vector<value_history::column> columns_of(const solve_result& solve) {
  std::string level = std::to_string(static_cast<int>(solve.settings->transform));
  if (const composite_settings* const made = solve.info->composite)
    level += fmt::format(" {}", fmt::join(made->legs, ","));
  std::vector<value_history::column> columns{{.key = level, .is_headline = true}};
  for (const estimate& fitted : solve.estimates) {
    for (const parameter_declaration& each : fitted.declared) {
      const bool has_level = each.unit.find_first_of("XR") != std::string_view::npos;
      const bool has_time = each.unit.find('T') != std::string_view::npos;
      columns.push_back({.key = fmt::format("{}.{} {} {}", fitted.fit->name, each.name, has_time ? solve.unit : "",
                                            has_level ? level : ""),
                         .is_headline = std::ranges::count(fitted.fit->headline, each.name) > 0});
    }
  }
  for (std::size_t i = 0; i < ratio_count(solve); ++i)
    columns.push_back({.key = fmt::format("ratio {} {}", i, level), .is_headline = true});
  return columns;
}

}  // namespace

void solve_history::take_on_fits_of(const solve_result& solve) {
  series_index_ = solve.series_index;
  std::vector<value_history::column> columns = columns_of(solve);
  const std::string_view horizon = solve.settings->context(min_samples, 1).option("volatility.horizon");
  const duration step = solve.settings->step.value_or(duration{});
  forecasts_.set_subject(fmt::format("{} {} {}", columns.front().key, step.count(), horizon));
  values_.set_columns(std::move(columns));
  std::vector<state_history> states;
  states.reserve(solve.estimates.size());
  for (const estimate& each : solve.estimates) {
    const auto known = std::ranges::find(states_, each.fit->name, &state_history::fit);
    states.push_back(known != states_.end() ? *known : state_history(each.fit->name));
  }
  states_ = std::move(states);
}

void solve_history::add(const solve_result& solve, const history_limits& limits) {
  if (series_index_ != solve.series_index) take_on_fits_of(solve);
  // A restated solve has the number of the last one that fell due.
  const std::uint64_t seq_before = solve.has(flag::restored) ? solve.seq : solve.seq - 1;
  const std::uint64_t skipped = seq_before > seq_ ? seq_before - seq_ : 0;
  seq_ = solve.seq;
  missed_ += skipped + values_.forget_after(solve.as_of);
  values_.add(solve, skipped == 0, limits);
  forecasts_.add(solve, limits.forecasts);
  for (std::size_t i = 0; i < states_.size(); ++i)
    states_[i].add(solve.as_of, solve.estimates[i], skipped > 0, limits.events);
}

void solve_history::shrink(const history_limits& limits) {
  values_.shrink(limits);
  forecasts_.shrink(limits.forecasts);
  for (state_history& each : states_) each.shrink(limits.events);
  alerts_.shrink(limits.events);
}

std::uint64_t solve_history::changes() const noexcept {
  std::uint64_t count = 0;
  for (const state_history& each : states_) count += each.changes();
  return count;
}

void solve_history::write_times(json_writer& json) const {
  json.object([&] {
    values_.write_times(json);
    json.member("missed", missed_);
  });
}

void solve_history::write_states(json_writer& json, std::size_t fit) const {
  const auto place_of = [this](timestamp time) { return values_.place_of(time); };
  fit < states_.size() ? states_[fit].write(json, place_of) : state_history("").write(json, place_of);
}

std::string solve_history::pack() const {
  std::string out;
  for (const std::uint64_t number : {seq_, missed_, std::uint64_t{states_.size()}})
    byte_fields::put_number(out, number);
  for (const state_history& each : states_) each.pack(out);
  alerts_.pack(out);
  values_.pack(out);
  if (!forecasts_.empty()) forecasts_.pack(out);
  return out;
}

solve_history solve_history::unpack(std::string_view bytes) {
  solve_history history;
  history.seq_ = byte_fields::take_number(bytes);
  history.missed_ = byte_fields::take_number(bytes);
  for (std::uint64_t left = byte_fields::take_number(bytes); left > 0; --left)
    history.states_.push_back(state_history::unpack(bytes));
  history.alerts_ = alert_history::unpack(bytes);
  history.values_ = value_history::unpack(bytes);
  if (!bytes.empty()) history.forecasts_ = forecast_track::unpack(bytes);
  return history;
}

}  // namespace tickfit
