#include "adapters/output/file_endings.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/pages/pair_report.hpp"
#include "adapters/pairs/desk_config.hpp"
#include "adapters/pairs/pair_text.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/commands/console.hpp"

namespace tickfit {

void pairs_command(const invocation& call) {
  const std::string path = call.settings.get(keys().output);
  const auto format = call.settings.choice<text_format>(keys().pairs.format).value_or(text_format_of(path));
  for (const text_key* const key : {&keys().output, &keys().pairs.emit, &keys().report}) {
    if (const setting* const output = call.settings.find(*key)) require_text_ending(*output);
  }
  output_file output(path);
  pair_search search(call.settings, call.arguments);
  std::ranges::for_each(search.description, note);
  write_pair_report(search);
  emit_desk_config(search);

  const pair_rows rows(search);
  std::string summary;
  for (const std::string& line : conclusions(search)) summary += line + '\n';
  const std::string table = format == text_format::table || search.walk ? as_table(search) : "";
  summary.insert(0, table.empty() ? table : table + '\n');
  if (format == text_format::table) output.buffer() = summary;
  if (format == text_format::csv) rows.append_csv_header(output.buffer());
  for (std::size_t i = 0; format != text_format::table && i < rows.size(); ++i) {
    format == text_format::csv ? rows.append_csv_row(output.buffer(), i) : rows.append_json_line(output.buffer(), i);
    output.spill();
  }
  output.commit();
  summary.pop_back();
  if (format != text_format::table) note(summary);
  std::ranges::for_each(search.sampled.notes, note);
}

}  // namespace tickfit
