#include "adapters/backtest/backtest.hpp"
#include "adapters/output/csv_rows.hpp"
#include "adapters/output/estimate_table.hpp"
#include "adapters/output/file_endings.hpp"
#include "adapters/output/messages.hpp"
#include "adapters/output/score_text.hpp"
#include "adapters/pages/report_writer.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/commands/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace tickfit {
namespace {

/// Those of `text_format`, and one more.
enum class output_format : std::uint8_t { table, csv, jsonl, columnar };

output_format resolve_format(const setting_list& given) {
  const std::string path = given.get(keys().output);
  const bool picks_columns = given.has(keys().output_columns);
  output_format usual =
      columnar_format_of(path) ? output_format::columnar : static_cast<output_format>(text_format_of(path));
  if (usual == output_format::table && picks_columns) usual = output_format::csv;
  const auto format = given.choice<output_format>(keys().format).value_or(usual);
  if (given.get(keys().curves) && format != output_format::jsonl) throw usage_error("--curves needs --format jsonl");
  if (picks_columns && format != output_format::csv && format != output_format::columnar)
    throw usage_error("--columns needs --format csv, or a Parquet or Feather file for --output");
  for (const text_key* const key : {&keys().output, &keys().scores, &keys().alert_log, &keys().report}) {
    const setting* const output = given.find(*key);
    if (output != nullptr && (key != &keys().output || format != output_format::columnar)) require_text_ending(*output);
  }
  return format;
}

/// Appends a line with the members that `write` gives, and the swept settings.
template <class Write> void append_json_line(std::string& out, const sweep_tags& tags, Write write) {
  json_writer json(out);
  json.object([&] {
    write(json);
    if (tags.empty()) return;
    json.key("sweep").object([&] {
      for (const auto& [key, value] : tags) json.member(key, value);
    });
  });
  out += '\n';
}

/// Every file that a replay writes. None takes its name before the input has been read to its end.
class replay_files final : public result_consumer {
public:
  replay_files(output_format format, const backtest_input& input, std::span<const variant> variants)
      : format_(format), variants_(variants),
        columns_(all_settings(input, variants), input.given, variants.front().tags),
        curves_(input.given.get(keys().curves)), with_closing_(!input.repeats_daemon()),
        picks_columns_(input.given.has(keys().output_columns)),
        estimates_(format == output_format::columnar ? "" : input.given.get(keys().output)),
        scores_path_(input.given.get(keys().scores)) {
    constexpr std::size_t alerts_in_table = 10;
    const std::string output = input.given.get(keys().output);
    if (const auto columnar = columnar_format_of(output))
      columnar_ = open_columnar_output(output, *columnar, columns_, variants.front().tags);
    if (const setting* const path = input.given.find(keys().alert_log)) alerts_.emplace(path->value);
    if (!scores_path_.empty()) scores_.emplace(scores_path_);
    if (const setting* const path = input.given.find(keys().report)) report_.emplace(path->value, variants);
    if (format == output_format::csv) append_csv_header(estimates_.buffer(), columns_, variants.front().tags);
    if (format == output_format::table) tables_.assign(variants.size(), latest_state(alerts_in_table));
    const bool prints_as_it_goes =
        format != output_format::table && input.given.find(keys().output) == nullptr && isatty(STDOUT_FILENO) != 0;
    progress_.emplace(!prints_as_it_goes);
  }

  [[nodiscard]] backtest_options options() const noexcept {
    return {.scored = scores_ || report_ || tables_.size() > 1,
            .closing_only = format_ == output_format::table,
            .with_extent = report_.has_value(),
            .with_alerts = alerts_ || !picks_columns_};
  }

  void prepare(const solve_result& solve, result& made, std::string& text) const override {
    const sweep_tags& tags = variants_[made.variant].tags;
    if (format_ == output_format::csv && !solve.repeats) append_csv_row(text, columns_, solve, tags);
    if (format_ == output_format::columnar && !solve.repeats) packed_row::append(text, columns_, solve);
    if (format_ == output_format::jsonl && (with_closing_ || !solve.has(flag::closing))) {
      std::optional<solve_record> with_curves;
      for (const estimate& each : curves_ ? with_curves.emplace(solve, true).estimates : solve.estimates)
        append_json_line(text, tags, [&](json_writer& json) { write_estimate(json, solve, each, curves_); });
    }
    if (report_) report_writer::prepare(solve, made);
  }

  [[nodiscard]] fit_use use_of(const series_info& series, std::size_t place) const override {
    if (report_ || format_ == output_format::jsonl) return {};
    return format_ == output_format::table ? use_in_table(series, place) : columns_.use_of(series, place);
  }

  void take(const result& made, std::string_view text) override {
    if (format_ != output_format::columnar) {
      estimates_.buffer() += text;
    } else if (!text.empty()) {
      columnar_->add_row(packed_row(text), variants_[made.variant].tags);
    }
    if (made.mark && format_ == output_format::jsonl) {
      append_json_line(estimates_.buffer(), variants_[made.variant].tags, [&](json_writer& json) {
        write_mark(json, *made.mark);
        json.member("mark", true);
      });
    }
    estimates_.spill();
    if (made.alert && alerts_) {
      append_json_line(alerts_->buffer(), variants_[made.variant].tags,
                       [&](json_writer& json) { write_alert(json, *made.alert); });
      alerts_->spill();
    }
    if (!tables_.empty() && (made.alert || (made.solve && made.solve->has(flag::closing))))
      tables_[made.variant].take(made);
    if (report_) report_->take(made);
  }

  void end_round(std::optional<double> progress, std::uint64_t ticks) override {
    estimates_.flush();
    if (alerts_) alerts_->flush();
    if (progress_) progress_->show(progress, ticks);
  }

  void commit(const backtest_input& input, const backtest_summary& summary) {
    progress_.reset();
    const ranked_scores scores{rank_variants(summary.scores), variants_, summary.why_unscored};
    for (std::size_t i = 0; i < tables_.size(); ++i) {
      if (!variants_[i].tags.empty())
        estimates_.buffer() += fmt::format("{}== {}\n", i > 0 ? "\n" : "", variants_[i].label());
      estimates_.buffer() += as_table(tables_[i]);
    }
    if (tables_.size() > 1 && !scores_) estimates_.buffer() += '\n' + scores.as_table();
    estimates_.commit();
    if (columnar_) columnar_->commit();
    if (alerts_) alerts_->commit();
    if (report_) report_->commit(input, summary);
    if (!scores_) return;
    constexpr std::array as_text{&ranked_scores::as_table, &ranked_scores::as_csv, &ranked_scores::as_json};
    scores_->buffer() = (scores.*as_text[static_cast<std::size_t>(text_format_of(scores_path_))])();
    scores_->commit();
  }

private:
  output_format format_;
  std::span<const variant> variants_;
  estimate_columns columns_;
  bool curves_;
  bool with_closing_;  // A daemon publishes no closing estimates, so its repeated run has none in JSON.
  bool picks_columns_;
  output_file estimates_;  // as text
  std::unique_ptr<columnar_output> columnar_;
  std::optional<output_file> alerts_;
  std::string scores_path_;
  std::optional<output_file> scores_;
  std::optional<report_writer> report_;
  std::vector<latest_state> tables_;  // by variant
  std::optional<progress_bar> progress_;
};

}  // namespace

void replay_command(const invocation& call) {
  const auto start = std::chrono::steady_clock::now();
  const output_format format = resolve_format(call.settings);
  const std::unique_ptr<backtest_input> input = open_input(call.settings, call.arguments);
  std::ranges::for_each(input->description, note);
  const std::vector<variant> variants = resolve_variants(input->given, input->traits);
  std::ranges::for_each(in_words(variants.front().settings, input->traits), note);
  if (variants.size() > 1) note(fmt::format("  and {} from --sweep", counted(variants.size() - 1, "other set")));

  replay_files files(format, *input, variants);
  const backtest_summary summary = run_backtest(*input, variants, files, files.options());
  files.commit(*input, summary);

  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  note(fmt::format("{} in {:.2f} s", summary.in_words(), elapsed.count()));
  for (const std::string& line : summary.notes) note("  " + line);
}

}  // namespace tickfit
