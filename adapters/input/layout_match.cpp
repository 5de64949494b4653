#include "adapters/input/layout_match.hpp"

#include "adapters/input/input_config.hpp"
#include "adapters/input/layout_catalog.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/core/glob.hpp"

#include <fmt/core.h>
#include <regex>

namespace tickfit {
namespace {

/// What a built-in layout is known by.
struct layout_signature {
  std::string name;
  std::vector<record_layout::condition> conditions;
  std::string path_pattern;  ///< for files with no header
  std::string envelope;
  bool is_json;
  std::string refusal;
};

const std::vector<layout_signature>& layout_signatures() {
  static const std::vector<layout_signature> all = [] {
    std::vector<layout_signature> made;
    for (const built_in_layout& each : built_in_layouts()) {
      const setting_list layout = load_layout({keys().layout.name, std::string(each.name), ""});
      made.push_back({std::string(each.name), conditions_of(layout, keys().match), layout.get(keys().match_path),
                      layout.get(keys().envelope), layout.choice<record_format>(keys().payload) == record_format::json,
                      layout.get(keys().refusal)});
    }
    return made;
  }();
  return all;
}

std::string loosely(std::string_view header) {
  std::string name = lower_case(header);
  std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return name;
}

/// A pointer must be exact. A header may have any case and spacing, and may be the last key of a pointer.
bool is_field(const std::string& header, std::string_view field, const std::string& envelope) {
  if (field.starts_with('/')) return header == field || header == fmt::format("/{}{}", envelope, field);
  return loosely(header.starts_with('/') ? header.substr(header.rfind('/') + 1) : header) == loosely(field);
}

/// The columns that have any of the names between bars.
std::vector<std::size_t> columns_called(const table_shape& table, std::string fields, const std::string& envelope) {
  std::ranges::replace(fields, '|', ',');
  std::vector<std::size_t> found;
  for (const std::string& field : split_list(fields)) {
    for (std::size_t each = 0; each < table.kinds.size(); ++each) {
      if (each < table.names.size() ? is_field(table.names[each], field, envelope) : std::to_string(each + 1) == field)
        found.push_back(each);
    }
  }
  return found;
}

/// How many rows of the sample meet every condition.
std::size_t rows_matching(const layout_signature& layout, const table_shape& table) {
  std::vector<bool> matches(table.rows.size(), true);
  for (const record_layout::condition& condition : layout.conditions) {
    const std::vector<std::size_t> columns = columns_called(table, condition.field, layout.envelope);
    if (columns.empty() && std::ranges::count(condition.values, "") == 0) return 0;
    const bool must_lack = condition.values == std::vector<std::string>{""};
    const auto is_filled = [&table](std::size_t each) { return table.kinds[each] != cell_kind::missing; };
    if (must_lack && std::ranges::any_of(columns, is_filled)) return 0;
    for (std::size_t row = 0; !columns.empty() && row < matches.size(); ++row) {
      const auto holds = [&](std::size_t each) { return condition.holds_for(table.rows[row][each]); };
      matches[row] = matches[row] && std::ranges::any_of(columns, holds);
    }
  }
  return static_cast<std::size_t>(std::ranges::count(matches, true));
}

}  // namespace

std::optional<read_options> match_layout(const std::string& path, const table_shape& table, record_format format,
                                         const read_options& options) {
  if (!options.given || !options.base_layout.records.empty()) return std::nullopt;
  const record_layout& fields = options.fields;
  const bool values_named = !fields.price.empty() || !fields.bid.empty();
  const bool fields_named = values_named || !fields.time.empty() || !fields.symbol.empty() || !fields.where.empty();
  const layout_signature* best = nullptr;
  std::pair<std::size_t, std::size_t> best_score;
  for (const layout_signature& each : layout_signatures()) {
    if (each.conditions.empty() || (each.is_json && (format != record_format::json || fields_named))) continue;
    if (values_named && (!each.refusal.empty() || table.names.empty())) continue;
    if (each.path_pattern.empty() == table.names.empty()) continue;
    const std::pair score{each.conditions.size(), rows_matching(each, table)};
    if (score.second == 0 || score <= best_score) continue;
    if (!each.path_pattern.empty() && !std::regex_search(path, std::regex(each.path_pattern))) continue;
    best = &each;
    best_score = score;
  }
  if (best == nullptr) return std::nullopt;
  if (!best->refusal.empty()) throw data_error(fmt::format("{}: {}", path, best->refusal));
  setting_list given = *options.given;
  given.add_flag(keys().layout, best->name);
  read_options matched = resolve_read_options(with_layout(given));
  matched.keep_stamps = options.keep_stamps;
  if (!fields.name.empty()) matched.fields.name = fields.name;
  return matched;
}

}  // namespace tickfit
