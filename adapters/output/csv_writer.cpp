#include "adapters/output/estimate_writers.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/text/time_text.hpp"
#include "adapters/wire/json_text.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <utility>

namespace tickfit {
namespace {

class csv_writer final : public estimate_writer {
public:
  csv_writer(text_output& out, const sweep_tags& tags, std::span<const engine_settings> all_settings, bool with_header)
      : out_(&out) {
    for (const auto& [key, value] : tags) append_csv_text(tags_ += ',', value);
    for (const engine_settings& settings : all_settings) {
      add_columns(settings.defaults, 1);
      for (const symbol_rule& rule : settings.rules) add_columns(rule.settings, 1);
      for (const composite_settings& each : settings.composites) {
        add_columns(each.settings, each.dimension());
        if (each.kind == composite::hedged_spread) hedge_ratios_ = std::max(hedge_ratios_, each.legs.size() - 1);
      }
    }
    if (with_header) write_header(tags);
  }

  void take(const solve_result& solve) override {
    // The closing estimate repeats the last row if no sample has come since.
    last_rows_.resize(std::max(last_rows_.size(), solve.series_index + 1), timestamp::min());
    const bool repeats = std::exchange(last_rows_[solve.series_index], solve.as_of) == solve.as_of;
    if (repeats && solve.estimates.front().flags.has(flag::closing)) return;

    std::string& row = out_->buffer();
    append_csv_text(row, solve.series);
    append_time(row.append(tags_) += ',', solve.time);
    append_time(row += ',', solve.as_of);
    append_integer(row += ',', static_cast<std::int64_t>(solve.seq));
    append_csv_text(row += ',', solve.unit);
    for (const fit_columns& columns : fits_) {
      const auto found = std::ranges::find(solve.estimates, columns.fit, &estimate::fit);
      append_fit(row, columns, found == solve.estimates.end() ? nullptr : &*found);
    }
    for (std::size_t i = 0; i < hedge_ratios_; ++i)
      append_csv_cell(row, i < solve.hedge.ratios.size() ? std::optional{solve.hedge.ratios[i]} : std::nullopt);
    if (hedge_ratios_ > 0)
      append_csv_cell(row, solve.hedge.ratios.empty() ? std::nullopt : std::optional{solve.hedge.offset});
    row += '\n';
    out_->spill();
  }

private:
  struct fit_columns {
    const fit_declaration* fit;
    std::vector<parameter_declaration> parameters;
  };

  void add_columns(const series_settings& settings, std::size_t dimension) {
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

  void write_header(const sweep_tags& tags) {
    std::string& header = out_->buffer() += "series";
    for (const auto& [key, value] : tags) header += ",sweep_" + key;
    header += ",time,as_of,seq,unit";
    for (const auto& [fit, parameters] : fits_) {
      header += fmt::format(",{0}_status,{0}_verdict,{0}_n,{0}_flags", fit->name);
      for (const parameter_declaration& each : parameters) {
        header += fmt::format(",{}_{}", fit->name, each.name);
        if (each.has_interval) header += fmt::format(",{0}_{1}_se,{0}_{1}_low,{0}_{1}_high", fit->name, each.name);
      }
    }
    for (std::size_t i = 1; i <= hedge_ratios_; ++i) header += fmt::format(",hedge_ratio_{}", i);
    header += hedge_ratios_ > 0 ? ",hedge_offset\n" : "\n";
  }

  /// `result` is null if the series does not have this fit.
  static void append_fit(std::string& row, const fit_columns& columns, const estimate* result) {
    if (result == nullptr) {
      row += ",,,,";
    } else {
      row.append(1, ',').append(name(result->status)).append(1, ',').append(name(result->verdict));
      append_integer(row += ',', static_cast<std::int64_t>(result->n));
      row += ',';
      result->flags.for_each([&row](flag raised) { row.append(row.back() == ',' ? "" : " ").append(name(raised)); });
    }
    for (const parameter_declaration& each : columns.parameters) {
      const parameter number = result != nullptr ? (*result)[each.name] : std::nullopt;
      append_csv_cell(row, number ? std::optional{number->value} : std::nullopt);
      if (!each.has_interval) continue;
      for (const auto part : {&quantity::se, &quantity::low, &quantity::high})
        append_csv_cell(row, number ? *number.*part : std::nullopt);
    }
  }

  text_output* out_;
  std::string tags_;
  std::vector<fit_columns> fits_;
  std::size_t hedge_ratios_ = 0;
  std::vector<timestamp> last_rows_;
};

}  // namespace

std::unique_ptr<estimate_writer> make_csv_writer(text_output& out, const sweep_tags& tags,
                                                 std::span<const engine_settings> settings, bool with_header) {
  return std::make_unique<csv_writer>(out, tags, settings, with_header);
}

}  // namespace tickfit
