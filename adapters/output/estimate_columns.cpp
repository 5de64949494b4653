#include "adapters/output/estimate_columns.hpp"

#include "adapters/output/output_file.hpp"
#include "adapters/text/json_writer.hpp"
#include "adapters/text/time_text.hpp"

#include <utility>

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

}  // namespace

estimate_columns::estimate_columns(std::span<const engine_settings> all_settings) {
  for (const engine_settings& settings : all_settings) {
    add_columns(settings.defaults, 1);
    for (const symbol_rule& rule : settings.rules) add_columns(rule.settings, 1);
    for (const composite_settings& each : settings.composites) {
      add_columns(each.settings, each.dimension());
      if (each.kind == composite::hedged_spread) hedge_ratios_ = std::max(hedge_ratios_, each.legs.size() - 1);
    }
  }
}

void estimate_columns::add_columns(const series_settings& settings, std::size_t dimension) {
  for (const std::string& name : settings.fits) {
    const fit_declaration* const fit = find_fit(name);
    auto columns = std::ranges::find(fits_, fit, &fit_columns::fit);
    if (columns == fits_.end()) columns = fits_.insert(columns, {fit, {}});
    for (const parameter_declaration& each : fit->parameters(settings.context(min_samples, dimension))) {
      if (std::ranges::count(columns->parameters, each.name, &parameter_declaration::name) == 0)
        columns->parameters.push_back(each);
    }
  }
}

std::vector<estimate_columns::column> estimate_columns::all() const {
  using enum kind;
  std::vector<column> columns{{"series", text}, {"time", time}, {"as_of", time}, {"seq", count}, {"unit", text}};
  for (const auto& [fit, parameters] : fits_) {
    const std::string prefix = std::string(fit->name) + '_';
    columns.insert(
        columns.end(),
        {{prefix + "status", text}, {prefix + "verdict", text}, {prefix + "n", count}, {prefix + "flags", text}});
    for (const parameter_declaration& each : parameters) {
      columns.push_back({prefix + each.name, number});
      if (!each.has_interval) continue;
      for (const char* const part : {"_se", "_low", "_high"}) columns.push_back({prefix + each.name + part, number});
    }
  }
  for (std::size_t i = 1; i <= hedge_ratios_; ++i) columns.push_back({"hedge_ratio_" + std::to_string(i), number});
  if (hedge_ratios_ > 0) columns.push_back({"hedge_offset", number});
  columns.push_back({"last", number});
  return columns;
}

void estimate_columns::append_csv_header(std::string& out, const sweep_tags& tags) const {
  const std::vector<column> columns = all();
  out += columns.front().name;
  for (const auto& [key, value] : tags) out += ",sweep_" + key;
  for (const column& each : std::span{columns}.subspan(1)) out += ',' + each.name;
  out += '\n';
}

void estimate_columns::append_csv_row(std::string& out, const solve_result& solve, const sweep_tags& tags) const {
  append_csv_text(out, solve.series);
  const csv_cells cells{&out};
  for (const auto& [key, value] : tags) cells.text(value);
  write(solve, cells);
  out += '\n';
}

void append_flags(std::string& out, flag_set flags) {
  const std::size_t start = out.size();
  flags.for_each([&](flag raised) { out.append(out.size() == start ? "" : " ").append(name(raised)); });
}

}  // namespace tickfit
