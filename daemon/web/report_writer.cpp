#include "daemon/web/report_writer.hpp"

#include "adapters/output/alert_json.hpp"
#include "adapters/output/estimate_json.hpp"
#include "adapters/text/json_text.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/web/single_page.hpp"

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

void report_writer::take(const solve_result& solve) {
  const bool closing = solve.estimates.front().flags.has(flag::closing);
  closed_ += std::size_t{closing};
  auto found = series_.find(solve.series);
  if (found == series_.end()) {
    // Spreads and groups are made first, so they have the lowest numbers.
    const bool has_page = pages_ < most_pages && (solve.series_index < most_pages || closing);
    if (!has_page && (!closing || series_.size() >= most_rows)) return;
    pages_ += std::size_t{has_page};
    found = series_.emplace(solve.series, entry{{std::string(solve.series), {}, {}, {}}, has_page, {}}).first;
  }
  entry& series = found->second;
  scratch_.clear();
  solve_digest::append(scratch_, solve);
  series.record.history.add(solve_digest(scratch_), report_limits(pages_));
  if (!closing) return;
  for (const estimate& each : solve.estimates)
    append_estimate(series.record.estimates.emplace_back(), solve, each, false);
  if (series.has_page) series.portrait.emplace(solve);
}

void report_writer::alerted(const alert& change) {
  scratch_.clear();
  append_alert(scratch_, change);
  alerts_.add(scratch_);
}

std::vector<std::string> report_writer::left_out(std::size_t rows, std::size_t pages) const {
  std::vector<std::string> lines;
  if (rows < closed_)
    lines.push_back(fmt::format("The table has {} of the {} series.", with_commas(rows), with_commas(closed_)));
  if (pages < rows)
    lines.push_back(fmt::format("Only the first {} series have a page; --symbols chooses others.", pages));
  if (alerts_.sent() > remembered_alerts) {
    lines.push_back(fmt::format("Only the last {} of the {} alerts are marked on charts; --alert-log writes them all.",
                                with_commas(remembered_alerts), with_commas(alerts_.sent())));
  }
  return lines;
}

std::string report_writer::as_json(const report_facts& facts, std::string_view scores) {
  std::string out = "{";
  append_preamble(out, TICKFIT_VERSION);
  append_json_string(append_key(out, "title"), title_of(facts.paths));
  append_json_string(append_key(out, "variant"), facts.variant);
  append_array(append_key(out, "input"), facts.input, append_json_string);
  append_array(append_key(out, "settings"), facts.settings, append_json_string);
  append_key(out, "scores") += scores;
  alerts_.append_summary(append_key(out, "alerts"), most_listed_alerts);

  std::erase_if(series_, [](const auto& each) { return each.second.record.estimates.empty(); });  // retired early
  append_array(append_key(out, "rows"), series_,
               [this](std::string& to, const auto& each) { append_row(to, each.second.record, alerts_); });
  append_key(out, "pages") += '[';
  std::size_t pages = 0;
  for (auto& [name, series] : series_) {
    if (!series.portrait) continue;
    series.record.history.shrink(report_limits(pages_));
    append_page(separate(out), series.record, *series.portrait, alerts_);
    ++pages;
  }
  append_array(append_key(out += ']', "left_out"), left_out(series_.size(), pages), append_json_string);
  return out += '}';
}

void report_writer::commit(const report_facts& facts, std::string_view scores) {
  out_.buffer() = single_page(as_json(facts, scores));
  out_.commit();
}

}  // namespace tickfit
