#include "adapters/input/json_table.hpp"

#include "adapters/input/column_names.hpp"
#include "adapters/input/json_fields.hpp"
#include "adapters/input/row_splitter.hpp"
#include "adapters/text/strings.hpp"

#include <set>

namespace tickfit {
namespace {

/// Where the next index of an array stands in a pointer, at or after `from`, and its length. It has a key below it.
std::optional<std::pair<std::size_t, std::size_t>> find_index(std::string_view pointer, std::size_t from) {
  for (std::size_t slash = pointer.find('/', from); slash != std::string_view::npos;
       slash = pointer.find('/', slash + 1)) {
    const std::size_t end = pointer.find_first_not_of("0123456789", slash + 1);
    if (end != std::string_view::npos && end > slash + 1 && pointer[end] == '/') return {{slash + 1, end - slash - 1}};
  }
  return std::nullopt;
}

/// Puts * for the indexes of those arrays whose elements are ticks.
void mark_repeats(table_shape::row& pointers) {
  std::set<std::string> arrays;
  for (std::string pointer : pointers) {
    const column_role role = meaning_of(pointer).role;
    const bool is_own = (role >= column_role::time && role <= column_role::bar_end) || pointer.ends_with("/T") ||
                        pointer.ends_with("/E") || (role == column_role::symbol && !pointer.ends_with("/s"));
    for (auto index = find_index(pointer, 0); is_own && index; index = find_index(pointer, index->first)) {
      arrays.insert(pointer.substr(0, index->first));
      pointer.replace(index->first, index->second, 1, '*');
    }
  }
  for (std::string& pointer : pointers) {
    for (auto index = find_index(pointer, 0); index; index = find_index(pointer, index->first)) {
      if (arrays.contains(pointer.substr(0, index->first))) pointer.replace(index->first, index->second, 1, '*');
    }
  }
}

void add_pointer(table_shape::row& names, std::string name) {
  constexpr std::size_t max_columns = 512;
  if (name.empty()) return;
  if (name != topic_field && !name.starts_with('/')) name.insert(0, 1, '/');
  if (names.size() < max_columns && std::ranges::count(names, name) == 0) names.push_back(name);
}

/// The pointers that the options name, which may be too rare to show here, then all that do.
table_shape::row pointers_of(std::span<const std::string> lines, const read_options& options) {
  table_shape::row names;
  const record_layout& fields = options.fields;
  for (const std::string& field : {fields.time, fields.date, fields.symbol, fields.price, fields.bid, fields.ask}) {
    if (field == topic_field || (field.starts_with('/') && field.find(',') == std::string::npos))
      add_pointer(names, field);
  }
  for (const auto& condition : fields.where) {
    if (condition.field == topic_field || condition.field.starts_with('/')) add_pointer(names, condition.field);
  }
  const bool picks_elements = std::ranges::any_of(names, [](const std::string& name) { return !!find_index(name, 0); });

  table_shape::row found;
  json_fields json(options.base_layout.envelope);
  for (const std::string& line : lines) {
    const auto [topic, payload] = split_before_json(line);
    if (!topic.empty()) add_pointer(found, std::string(topic_field));
    for (const std::string& pointer : json.pointers_in(payload)) add_pointer(found, pointer);
  }
  if (!picks_elements) mark_repeats(found);
  for (const std::string& pointer : found) add_pointer(names, pointer);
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
  constexpr std::size_t most_rows = 4000;
  table_shape table;
  table.names = pointers_of(lines, options);
  json_fields fields(options.base_layout.envelope);
  std::vector<std::size_t> places;
  for (const std::string& name : table.names) places.push_back(name == topic_field ? 0 : fields.want(name));
  for (const std::string& line : lines) {
    const std::string padded = line + std::string(record_padding, ' ');
    const auto [topic, payload] = split_before_json({padded.data(), line.size()});
    if (!fields.read(payload)) continue;
    for (std::size_t each = 0; each < std::max<std::size_t>(fields.elements(), 1) && table.rows.size() < most_rows;
         ++each) {
      if (fields.elements() > 0) fields.move_to(each);
      fields.fields()[0] = topic;
      table_shape::row& cells = table.rows.emplace_back();
      for (const std::size_t place : places) cells.emplace_back(fields.fields()[place]);
    }
  }
  if (table.rows.empty() || table.names.empty()) return std::nullopt;
  table.kinds = column_kinds(table.rows, table.names.size());
  return table;
}

}  // namespace tickfit
