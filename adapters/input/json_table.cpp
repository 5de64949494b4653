#include "adapters/input/json_table.hpp"

#include "adapters/input/json_fields.hpp"
#include "adapters/input/layout.hpp"
#include "adapters/input/row_splitter.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>

namespace tickfit {
namespace {

constexpr std::size_t max_columns = 512;

void add_name(table_shape::row& names, std::string name) {
  if (name.empty()) return;
  if (name != topic_field && !name.starts_with('/')) name.insert(0, 1, '/');
  if (names.size() < max_columns && std::ranges::count(names, name) == 0) names.push_back(name);
}

/// The pointers that the options name, which may be too rare to show here, then all that do.
table_shape::row names_in(std::span<const std::string> lines, const read_options& options) {
  table_shape::row names;
  const record_layout& fields = options.fields;
  for (const std::string& field : {fields.time, fields.date, fields.symbol, fields.price, fields.bid, fields.ask}) {
    if (field == topic_field || (field.starts_with('/') && field.find(',') == std::string::npos))
      add_name(names, field);
  }
  for (const auto& condition : fields.where) add_name(names, condition.field);
  const std::string wrapper = "/" + options.known.envelope + "/";
  for (const std::string& line : lines) {
    const auto [topic, payload] = split_before_json(line);
    if (!topic.empty()) add_name(names, std::string(topic_field));
    for (const std::string& pointer : json_fields::pointers_in(payload))
      add_name(names, pointer.starts_with(wrapper) ? pointer.substr(wrapper.size() - 1) : pointer);
  }
  return names;
}

}  // namespace

bool holds_json(std::span<const std::string> lines) {
  constexpr std::size_t sample_lines = 50;
  int lead = 0;
  for (const std::string& line : lines.first(std::min(lines.size(), sample_lines))) {
    const std::string_view payload = split_before_json(trimmed(line)).second;
    if (!payload.empty())
      lead += payload.ends_with('}') || (payload.starts_with('[') && payload.ends_with(']')) ? 1 : -1;
  }
  return lead > 0;
}

std::optional<table_shape> tabulate_json(std::span<const std::string> lines, const read_options& options) {
  table_shape table;
  table.names = names_in(lines, options);
  json_fields fields(options.known.envelope);
  std::vector<std::size_t> places;
  for (const std::string& name : table.names) places.push_back(name == topic_field ? 0 : fields.want(name));
  for (const std::string& line : lines) {
    const std::string padded = line + std::string(record_padding, ' ');
    const auto [topic, payload] = split_before_json({padded.data(), line.size()});
    if (!fields.read(payload)) continue;
    fields.fields()[0] = topic;
    table_shape::row& cells = table.rows.emplace_back();
    for (const std::size_t place : places) cells.emplace_back(fields.fields()[place]);
  }
  if (table.rows.empty() || table.names.empty()) return std::nullopt;
  table.kinds = column_kinds(table.rows, table.names.size());
  return table;
}

}  // namespace tickfit
