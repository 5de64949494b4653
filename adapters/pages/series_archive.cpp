#include "adapters/pages/series_archive.hpp"

#include "adapters/output/ranked_table.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/core.h>
#include <utility>

namespace tickfit {
namespace {

constexpr std::size_t most_detailed = 20;
constexpr std::size_t detailed_for_alerts = 8;  // at most, of those
constexpr std::size_t most_rows = 1000;
constexpr std::size_t most_solves = 800;
constexpr std::size_t most_events = 4096;
constexpr std::size_t all_events = 20'000;  // that the pages in detail share, and as many for those in outline

/// While the backtest runs. The least is a small part of what a series needs anyway.
history_limits limits_in_memory(std::size_t histories) {
  constexpr std::size_t all_bytes = std::size_t{96} << 20U;
  constexpr std::size_t least_bytes = std::size_t{32} << 10U;
  constexpr std::size_t bytes_for_an_event = 128;
  const std::size_t bytes = std::max(least_bytes, all_bytes / histories);
  return {.solves = most_solves,
          .bytes = bytes,
          .windows = 0,
          .events = std::min(most_events, bytes / bytes_for_an_event),
          .forecasts = forecast_track::most_in(bytes / 4)};
}

history_limits limits_in_detail(std::size_t pages) {
  constexpr std::size_t all_bytes = std::size_t{4} << 20U;
  return {.solves = most_solves,
          .bytes = all_bytes / pages,
          .windows = 0,
          .events = std::min(most_events, all_events / pages)};
}

history_limits limits_in_outline(std::size_t pages) {
  constexpr std::size_t all_solves = 12'000;
  constexpr std::size_t fewest_solves = 24;
  return {.solves = std::clamp(all_solves / pages, fewest_solves, most_solves / 4),
          .bytes = SIZE_MAX,
          .windows = 0,
          .events = std::min(most_events, all_events / pages)};
}

/// Its rank in the terminal's table.
std::array<double, 2> stretch_of_closing(const solve_record& solve) {
  listed_series series;
  series.estimates.reserve(solve.estimates.size());
  for (const estimate& each : solve.estimates) series.estimates.push_back({&solve, &each});
  std::ranges::sort(series.estimates, {}, [](const listed_estimate& each) { return each.fitted->fit; });
  const auto [tier, size] = rank_key(series);
  return {static_cast<double>(tier), size};
}

}  // namespace

void series_archive::entry::give_up_detail() {
  if (!std::exchange(in_detail, false)) return;
  series_view bare = *view;
  bare.times.clear();
  for (std::vector<double>& of_coordinate : bare.samples) of_coordinate.clear();
  bare.after_breaks.clear();
  for (std::vector<curve>& of_fit : bare.curves) of_fit.clear();
  view = std::make_shared<const series_view>(bare);  // A copy takes no more room than it needs.
}

void series_archive::take(const result& made) {
  if (made.alert) take_alert(made);
  if (!made.solve) return;
  const auto found = entries_.try_emplace(made.series->name).first;
  if (entries_.size() > shared_among_) {
    shared_among_ = entries_.size() + entries_.size() / 4;
    for (auto& [series, each] : entries_) each.history.shrink(limits_in_memory(shared_among_ * variants_));
  }
  found->second.history.add(*made.solve, limits_in_memory(shared_among_ * variants_));
  if (made.solve->has(flag::closing)) close(found->first, found->second, made);
}

void series_archive::take_alert(const result& made) {
  latest_.take(made);
  if (!made.series) return;
  entry& alerted = entries_[made.series->name];
  alerted.history.add(*made.alert, limits_in_memory(shared_among_ * variants_));
  if (!made.alert->on) return;
  alerted.own_alerts += std::uint64_t{made.alert->kind == alert_kind::rule};
  // That a series reverts shows in its stretch.
  alerted.other_alerts +=
      std::uint64_t{made.alert->kind != alert_kind::rule && made.alert->kind != alert_kind::reversion};
}

void series_archive::close(std::string_view series, entry& closed, const result& made) {
  latest_.take(made);
  const std::array<double, 2> stretch = stretch_of_closing(*made.solve);
  closed.stretch = stretch;
  closed.view = made.view;
  closed.in_detail = true;
  const auto enter = [](std::set<claim>& best, const claim& entrant, std::size_t most) {
    best.insert(entrant);
    return best.size() > most ? best.extract(best.begin()).value().second : std::string_view{};
  };
  std::array<std::string_view, 2> beaten;
  beaten[0] = enter(most_stretched_, {stretch, series}, most_detailed);
  if (closed.own_alerts + closed.other_alerts > 0) {
    const std::array counts{static_cast<double>(closed.own_alerts), static_cast<double>(closed.other_alerts)};
    beaten[1] = enter(most_alerted_, {counts, series}, detailed_for_alerts);
  }
  for (const std::string_view name : beaten) {
    const auto has_place = [name](const std::set<claim>& best) {
      return std::ranges::count(best, name, &claim::second) > 0;
    };
    if (!name.empty() && !has_place(most_stretched_) && !has_place(most_alerted_))
      entries_.find(name)->second.give_up_detail();
  }
}

std::vector<std::string_view> series_archive::in_order() const {
  std::vector<std::string_view> names;
  for (const auto& [series, each] : entries_) {
    if (each.stretch) names.emplace_back(series);
  }
  std::ranges::stable_sort(names, std::greater{}, [this](std::string_view series) {
    const entry& each = entries_.find(series)->second;
    return std::tuple{std::ranges::count(most_alerted_, series, &claim::second), each.in_detail, each.stretch};
  });
  return names;
}

std::vector<std::string> series_archive::write(json_writer& json) {
  std::vector<std::string_view> listed = in_order();
  const std::size_t closed = listed.size();
  listed.resize(std::min(closed, most_rows));
  const std::size_t detailed = std::min(closed, most_detailed);
  for (std::size_t place = 0; place < listed.size(); ++place) {
    entry& each = entries_.find(listed[place])->second;
    if (place >= detailed) each.give_up_detail();
    each.history.shrink(each.in_detail ? limits_in_detail(detailed) : limits_in_outline(listed.size() - detailed));
  }
  std::ranges::sort(listed);

  const auto shown = [this](std::string_view series) { return shown_series{latest_.find(series).get(), &latest_}; };
  write_alerts(json.key("alerts"), latest_, most_listed_alerts);
  json.key("rows").array(listed, [&](std::string_view series) { write_row(json, shown(series)); });
  json.key("pages").array(listed, [&](std::string_view series) {
    const entry& each = entries_.find(series)->second;
    write_page(json, shown(series), each.history, *each.view, !each.in_detail);
  });

  std::vector<std::string> left_out;
  if (listed.size() < closed) {
    left_out.push_back(fmt::format("The table has {} of the {} series: those with detail, and then the most stretched. "
                                   "--output writes them all.",
                                   with_commas(listed.size()), with_commas(closed)));
  }
  if (detailed < listed.size()) {
    left_out.push_back(fmt::format(
        "{} series are shown in detail: up to {} that alerted most, by your own rules first, and then the most "
        "stretched. The other {} have a coarser history of the main parameters, and no samples or curves. --symbols "
        "chooses others.",
        detailed, detailed_for_alerts, with_commas(listed.size() - detailed)));
  }
  if (latest_.alerts_taken() > most_listed_alerts) {
    left_out.push_back(
        fmt::format("The list of alerts has the last {} of {} starts and ends; --alert-log writes them all.",
                    most_listed_alerts, with_commas(latest_.alerts_taken())));
  }
  return left_out;
}

}  // namespace tickfit
