#include "adapters/pages/report_writer.hpp"

#include "adapters/pages/single_page.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/core.h>

namespace tickfit {
namespace {

constexpr std::size_t most_pages = 16;
constexpr std::size_t most_rows = 1000;
constexpr std::size_t most_listed_alerts = 500;

/// The pages share one budget.
history_limits report_limits(std::size_t pages) {
  constexpr std::size_t all_bytes = std::size_t{640} << 10U;
  return {.solves = 800, .bytes = all_bytes / std::max<std::size_t>(pages, 1), .windows = 0};
}

std::string title_of(std::span<const std::string> paths) {
  std::string names;
  for (const std::string& path : paths)
    names += (names.empty() ? "" : ", ") + std::filesystem::path(path).filename().string();
  return names.empty() ? "backtest" : printable(names);
}

}  // namespace

report_facts::report_facts(std::span<const std::string> input_paths, const backtest_input& source,
                           std::span<const tickfit::variant> variants)
    : paths(input_paths.begin(), input_paths.end()), input(source.description),
      settings(in_words(variants.front().settings, source.traits)), variant(variants.front().label()) {
  if (variants.size() > 1)
    settings.push_back(fmt::format("  and {} from --sweep", counted(variants.size() - 1, "other set")));
}

void report_facts::add(const backtest_summary& summary) {
  input.push_back(summary.in_words());
  input.insert(input.end(), summary.notes.begin(), summary.notes.end());
}

/// Spreads and groups are made first, so they have the lowest indexes. Later series get a page only if, at the close,
/// some are left.
void report_writer::prepare(const solve_result& solve, result& made) const {
  made.solve = std::make_shared<const solve_record>(solve, false);
  if (solve.has(flag::closing) && (solve.series_index < most_pages || !pages_full_.load(std::memory_order_relaxed)))
    made.view = std::make_shared<const series_view>(solve);
}

void report_writer::take(const result& made) {
  if (made.alert) {
    latest_.take(made);
    if (const auto of = pages_.find(made.alert->series); of != pages_.end())
      of->second.history.add(*made.alert, report_limits(pages_.size()));
  }
  if (!made.solve) return;
  const bool closing = made.solve->has(flag::closing);
  if (pages_.size() < most_pages && (made.series->index < most_pages || closing)) pages_.try_emplace(made.series->name);
  const auto found = pages_.find(made.series->name);
  if (found != pages_.end()) {
    found->second.history.add(*made.solve, report_limits(pages_.size()));
    found->second.view = made.view;
  }
  if (!closing) return;
  ++closed_;
  // A series that was retired and came back has a high index, and may still need a view for its page.
  const bool all_closed = std::ranges::all_of(pages_, [](const auto& each) { return each.second.view != nullptr; });
  if (pages_.size() == most_pages && all_closed) pages_full_.store(true, std::memory_order_relaxed);
  if (found == pages_.end() && pages_.size() + rows_without_page_ >= most_rows) return;
  rows_without_page_ += std::size_t{found == pages_.end()};
  latest_.take(made);
}

std::vector<std::string> report_writer::left_out(std::size_t pages) const {
  const std::size_t rows = latest_.indexes().size();
  std::vector<std::string> lines;
  if (rows < closed_)
    lines.push_back(fmt::format("The table has {} of the {} series.", with_commas(rows), with_commas(closed_)));
  if (pages < rows)
    lines.push_back(fmt::format("Only the first {} series have a page; --symbols chooses others.", pages));
  if (latest_.alerts_taken() > remembered_alerts) {
    lines.push_back(fmt::format("Only the last {} of the {} alerts are marked on charts; --alert-log writes them all.",
                                with_commas(remembered_alerts), with_commas(latest_.alerts_taken())));
  }
  return lines;
}

void report_writer::write(json_writer& json, const report_facts& facts, const ranked_scores& scores) {
  for (auto& [series, each] : pages_) each.history.shrink(report_limits(pages_.size()));
  std::erase_if(pages_, [](const auto& each) { return each.second.view == nullptr; });  // They were retired early.
  const auto shown = [this](const std::string& series) { return shown_series{latest_.find(series).get(), &latest_}; };
  write_preamble(json);
  json.member("title", title_of(facts.paths));
  json.member("variant", facts.variant);
  json.key("input").values(facts.input);
  json.key("settings").values(facts.settings);
  json.key("scores").literal(scores.as_json());
  write_alerts(json.key("alerts"), latest_, most_listed_alerts);
  json.key("rows").array(latest_.indexes(), [&](const auto& each) { write_row(json, shown(each.first)); });
  json.key("pages").array(
      pages_, [&](const auto& each) { write_page(json, shown(each.first), each.second.history, *each.second.view); });
  json.key("left_out").values(left_out(pages_.size()));
}

void report_writer::commit(const report_facts& facts, const ranked_scores& scores) {
  std::string data;
  json_writer json(data);
  json.object([&] { write(json, facts, scores); });
  out_.buffer() = single_page(data);
  out_.commit();
}

}  // namespace tickfit
