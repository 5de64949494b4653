#include "adapters/backtest/backtest.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/output/estimate_writers.hpp"
#include "adapters/output/shared_output.hpp"
#include "adapters/text/errors.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/commands/console.hpp"
#include "daemon/web/report_writer.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace tickfit {
namespace {

enum class output_format : std::uint8_t { table, csv, jsonl };

output_format format_by_ending(const std::string& path) {
  const std::string ending = lower_case(std::filesystem::path(path).extension().string());
  if (ending == ".jsonl" || ending == ".ndjson" || ending == ".json") return output_format::jsonl;
  return ending == ".csv" ? output_format::csv : output_format::table;
}

output_format resolve_format(const setting_list& given) {
  const auto format = given.choice<output_format>(keys().format).value_or(format_by_ending(given.get(keys().output)));
  if (given.get(keys().curves) && format != output_format::jsonl) throw usage_error("--curves needs --format jsonl");
  return format;
}

/// Every file that a replay writes. None takes its name before the input has been read to its end.
class replay_files {
public:
  replay_files(output_format format, const backtest_input& input, std::span<const variant> variants)
      : estimates_(input.given.get(keys().output), variants.size()), scores_path_(input.given.get(keys().scores)) {
    const setting_list& given = input.given;
    if (const setting* const path = given.find(keys().alert_log)) alerts_.emplace(path->value, variants.size());
    if (!scores_path_.empty()) scores_file_.emplace(scores_path_);
    ranks_in_table_ = format == output_format::table && variants.size() > 1 && !scores_file_;
    if (const setting* const path = given.find(keys().report)) report_.emplace(path->value);
    if (scores_file_ || ranks_in_table_ || report_) outputs.scores = &scores_.emplace(variants, given);

    const std::vector<engine_settings> columns = all_settings(input, variants);
    outputs.sinks.resize(variants.size());
    for (std::size_t i = 0; i < variants.size(); ++i) {
      const sweep_tags& tags = variants[i].tags;
      text_output& out = estimates_.part(i);
      if (format == output_format::jsonl) {  // a daemon publishes no closing estimates
        add(i, make_jsonl_writer(out, tags, given.get(keys().curves), !input.repeats_daemon()));
      } else if (format == output_format::csv) {
        add(i, make_csv_writer(out, tags, columns, i == 0));
      } else {
        add(i, make_table_writer(out,
                                 tags.empty() ? "" : fmt::format("{}== {}\n", i > 0 ? "\n" : "", variants[i].label())));
      }
      if (alerts_) add(i, make_alert_log(alerts_->part(i), tags));
    }
    if (report_) outputs.sinks.front().push_back(&*report_);
    outputs.after_turn = [this](std::size_t variant) {
      estimates_.end_turn(variant);
      if (alerts_) alerts_->end_turn(variant);
    };
  }

  void check() const {
    estimates_.check();
    if (alerts_) alerts_->check();
  }

  void commit(const report_facts& facts) {
    for (const auto& writer : writers_) writer->finish();
    estimates_.gather();
    const std::vector<score_row> scores = scores_ ? scores_->rows() : std::vector<score_row>{};
    if (ranks_in_table_) estimates_.file().buffer() += '\n' + scores_as_table(scores);
    estimates_.file().commit();
    if (alerts_) alerts_->file().commit();
    if (report_) report_->commit(facts, scores_as_json(scores));
    if (!scores_file_) return;
    constexpr std::array as_text{scores_as_table, scores_as_csv, scores_as_json};
    scores_file_->buffer() = as_text[static_cast<std::size_t>(format_by_ending(scores_path_))](scores);
    scores_file_->commit();
  }

  backtest_outputs outputs;

private:
  void add(std::size_t variant, std::unique_ptr<estimate_writer> writer) {
    outputs.sinks[variant].push_back(writers_.emplace_back(std::move(writer)).get());
  }

  shared_output estimates_;
  std::optional<shared_output> alerts_;
  std::string scores_path_;
  std::optional<output_file> scores_file_;
  std::optional<scoreboard> scores_;
  std::optional<report_writer> report_;
  bool ranks_in_table_ = false;
  std::vector<std::unique_ptr<estimate_writer>> writers_;
};

}  // namespace

void replay_command(const invocation& call) {
  const auto start = std::chrono::steady_clock::now();
  const output_format format = resolve_format(call.settings);
  const std::unique_ptr<backtest_input> input = open_input(call.settings, call.arguments);
  std::ranges::for_each(input->description, note);
  const std::vector<variant> variants = resolve_variants(input->given, input->traits);
  report_facts facts{call.arguments, input->description, in_words(variants.front().settings), variants.front().label()};
  if (variants.size() > 1)
    facts.settings.push_back(fmt::format("  and {} from --sweep", counted(variants.size() - 1, "other set")));
  std::ranges::for_each(facts.settings, note);

  replay_files files(format, *input, variants);
  backtest_summary summary;
  {
    const bool prints_as_it_goes =
        format != output_format::table && !call.settings.has(keys().output) && isatty(STDOUT_FILENO) != 0;
    progress_bar progress(!prints_as_it_goes);
    files.outputs.after_round = [&](std::optional<double> done, std::uint64_t ticks) {
      files.check();
      progress.show(done, ticks);
    };
    summary = run_backtest(*input, variants, files.outputs);
  }
  facts.input.push_back(summary.in_words());
  facts.input.insert(facts.input.end(), summary.notes.begin(), summary.notes.end());
  files.commit(facts);

  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  note(fmt::format("{} in {:.2f} s", summary.in_words(), elapsed.count()));
  for (const std::string& line : summary.notes) note("  " + line);
}

}  // namespace tickfit
