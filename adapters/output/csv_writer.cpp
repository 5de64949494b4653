#include "adapters/output/estimate_columns.hpp"
#include "adapters/output/estimate_writers.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/text/time_text.hpp"
#include "adapters/text/json_text.hpp"

namespace tickfit {
namespace {

struct csv_cells {
  void text(std::string_view value) const { append_csv_text(*row += ',', value); }
  void word(std::string_view value) const { row->append(1, ',').append(value); }
  void flags(flag_set raised) const { append_flags(*row += ',', raised); }
  void time(timestamp value) const { append_time(*row += ',', value); }
  void number(std::optional<double> value) const { append_csv_cell(*row, value); }
  void count(std::optional<std::uint64_t> value) const {
    *row += ',';
    if (value) append_integer(*row, static_cast<std::int64_t>(*value));
  }

  std::string* row;
};

class csv_writer final : public estimate_writer {
public:
  csv_writer(text_output& out, const sweep_tags& tags, std::span<const engine_settings> all_settings, bool with_header)
      : out_(&out), columns_(all_settings) {
    for (const auto& [key, value] : tags) append_csv_text(tags_ += ',', value);
    if (with_header) write_header(tags);
  }

  void take(const solve_result& solve) override {
    if (!columns_.makes_row(solve)) return;
    std::string& row = out_->buffer();
    append_csv_text(row, solve.series);
    csv_cells cells{&row.append(tags_)};
    columns_.write(solve, cells);
    row += '\n';
    out_->spill();
  }

private:
  void write_header(const sweep_tags& tags) {
    const std::vector<estimate_columns::column> columns = columns_.all();
    std::string& header = out_->buffer() += columns.front().name;
    for (const auto& [key, value] : tags) header += ",sweep_" + key;
    for (const auto& each : std::span{columns}.subspan(1)) header += ',' + each.name;
    header += '\n';
  }

  text_output* out_;
  std::string tags_;
  estimate_columns columns_;
};

}  // namespace

std::unique_ptr<estimate_writer> make_csv_writer(text_output& out, const sweep_tags& tags,
                                                 std::span<const engine_settings> settings, bool with_header) {
  return std::make_unique<csv_writer>(out, tags, settings, with_header);
}

}  // namespace tickfit
