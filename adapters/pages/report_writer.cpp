#include "adapters/pages/report_writer.hpp"

#include "adapters/output/score_text.hpp"
#include "adapters/pages/report_facts.hpp"
#include "adapters/pages/single_page.hpp"
#include "adapters/settings/engine_config.hpp"

#include <fmt/core.h>

namespace tickfit {
namespace {

std::vector<std::string> input_in_words(const backtest_input& input, const backtest_summary& summary,
                                        std::span<const variant> variants) {
  std::vector<std::string> lines = input.description;
  lines.push_back(summary.in_words());
  if (variants.size() > 1) lines.back() += fmt::format(" over all {} settings of the sweep", variants.size());
  std::ranges::copy(summary.notes, std::back_inserter(lines));
  if (variants.size() > 1 && !summary.notes.empty())
    lines.push_back("what was skipped is counted for " + variants.front().label());
  return lines;
}

}  // namespace

void report_writer::prepare(const solve_result& solve, result& made) {
  made.solve = std::make_shared<const solve_record>(solve, false);
  if (solve.has(flag::closing)) made.view = std::make_shared<const series_view>(solve);
}

void report_writer::commit(const backtest_input& input, const backtest_summary& summary) {
  const ranked_scores scores{rank_variants(summary.scores), variants_, summary.why_unscored};
  const std::size_t best = scores.rows.front().variant;
  const report_facts facts{"replay", &input.given, input.paths, input_in_words(input, summary, variants_),
                           in_words(variants_[best].settings, input.traits)};
  std::string data;
  json_writer json(data);
  json.object([&] {
    write_preamble(json);
    facts.write(json);
    if (!summary.extent.empty())
      json.key("extent").values(
          std::array{milliseconds_of(summary.extent.first), milliseconds_of(summary.extent.last)});
    json.member("variant", variants_[best].label());
    json.key("scores").literal(scores.as_json());
    const std::vector<std::string> left_out = archives_[best].write(json);
    json.key("left_out").values(left_out);
  });
  out_.buffer() = single_page("report.js", data);
  out_.commit();
}

}  // namespace tickfit
