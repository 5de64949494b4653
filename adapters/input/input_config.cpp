#include "adapters/input/input_config.hpp"

#include "adapters/input/layout_catalog.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/zone.hpp"
#include "tickfit/core/glob.hpp"

#include <filesystem>
#include <regex>

namespace tickfit {
namespace {

namespace fs = std::filesystem;

char separator_in(const setting& text) {
  if (text.value == "tab" || text.value == "\\t") return '\t';
  if (text.value == "space") return ' ';
  if (text.value.size() != 1 || text.value == "\"" || is_digit(text.value[0]))
    text.refuse("must be one character, or tab or space");
  return text.value[0];
}

std::string pattern_in(const setting& text) {
  constexpr std::size_t longest = 200;
  try {
    if (text.value.size() <= longest && std::regex(text.value).mark_count() >= 1) return text.value;
  } catch (const std::regex_error& error) {
    text.refuse(error.what());
  }
  text.refuse("must be a regular expression of at most 200 bytes, with a group in brackets");
}

std::vector<std::string> texts_of(const setting_list& config, const key_spec& key) {
  std::vector<std::string> texts;
  for (const setting& each : config.all(key)) {
    if (each.value.empty()) each.refuse("must not be empty");
    texts.push_back(each.value);
  }
  return texts;
}

/// As a flag gives it: COL=A,B.
record_layout::condition condition_in(const setting& text) {
  const std::size_t equals = text.value.find('=');
  if (equals == std::string::npos || equals == 0) text.refuse("must be COL=VALUE, or COL=A,B for either");
  std::vector<std::string> values = split_list(text.value.substr(equals + 1));
  if (values.empty()) values.emplace_back();
  return {text.value.substr(0, equals), values};
}

record_layout resolve_fields(const setting_list& config) {
  record_layout fields;
  fields.time = config.get(keys().time);
  fields.end_time = config.get(keys().end_time);
  fields.symbol = config.get(keys().symbol);
  fields.price = config.get(keys().price);
  fields.bid = config.get(keys().bid);
  fields.ask = config.get(keys().ask);
  fields.seq = config.get(keys().seq);
  fields.venue = config.get(keys().venue);
  fields.contract = config.get(keys().contract);
  fields.utc_offset = config.get(keys().utc_offset);
  fields.name = config.get(keys().name);
  fields.suffix = config.get(keys().suffix);
  if (const std::vector<std::string> parts = split_list(fields.time); parts.size() == 2) {
    fields.date = parts[0];
    fields.time = parts[1];
  }
  if (!fields.name.empty()) fields.symbol.clear();
  fields.where = conditions_of(config, keys().where);
  return fields;
}

/// Each [[records]] table, over the fields that all share. Their suffixes add up.
std::vector<record_layout> resolve_records(const setting_list& config) {
  std::vector<record_layout> records;
  for (const setting_list::section& table : config.sections(tables::records)) {
    record_layout& record = records.emplace_back(resolve_fields(config.with(table.settings)));
    if (config.has(keys().suffix) && table.settings.has(keys().suffix)) record.suffix += config.get(keys().suffix);
    if (record.price.empty() && record.utc_offset.empty() && (record.bid.empty() || record.ask.empty())) {
      throw usage_error(table.origin + ": a record needs a price, or a bid and an ask");
    }
  }
  return records;
}

/// In order of name. Only the last part of the path may be a glob.
std::vector<std::string> files_matching(const setting& file) {
  const fs::path pattern = file.path();
  const std::string name = pattern.filename();
  if (glob_prefix(name) == name || fs::exists(pattern)) return {pattern};
  std::vector<std::string> paths;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(pattern.has_parent_path() ? pattern.parent_path() : ".", no_folder)) {
    if (glob_matches(name, entry.path().filename().string()))
      paths.push_back(pattern.parent_path() / entry.path().filename());
  }
  if (paths.empty()) file.refuse("no file matches");
  std::ranges::sort(paths);
  return paths;
}

const setting& file_of(const setting_list::section& input) {
  const setting* const file = input.settings.find(keys().file);
  if (file == nullptr) throw usage_error(input.origin + ": an input needs a file");
  return *file;
}

bool applies_to(const setting& file, const fs::path& path) {
  const auto whole = [](const fs::path& each) { return fs::absolute(each).lexically_normal().string(); };
  return glob_matches(file.value, path.filename().string()) || glob_matches(whole(file.path()), whole(path));
}

}  // namespace

std::vector<record_layout::condition> conditions_of(const setting_list& config, const key_spec& key) {
  const std::string prefix = key.name + '.';
  std::vector<record_layout::condition> conditions;
  for (const setting& each : config.values()) {
    if (each.key == key.name) conditions.push_back(condition_in(each));
    if (!each.key.starts_with(prefix)) continue;
    const std::string field = each.key.substr(prefix.size());
    if (conditions.empty() || conditions.back().field != field) conditions.push_back({field, {}});
    conditions.back().values.push_back(each.value);
  }
  return conditions;
}

setting_list with_layout(const setting_list& config) {
  const setting* const name = config.find(keys().layout);
  if (name == nullptr || name->value == "none") return config;
  setting_list layout = load_layout(*name);
  // These pairs are alternatives, so the user's choice of one sets aside the layout's of the other.
  if (config.has(keys().price)) layout.erase(keys().bid);
  if (config.has(keys().price)) layout.erase(keys().ask);
  if (config.has(keys().bid)) layout.erase(keys().price);
  if (config.has(keys().time) || config.has(keys().stamp)) layout.erase(keys().end_time);
  if (config.has(keys().price)) layout.erase(keys().low);
  if (config.has(keys().price_divisor)) layout.erase(keys().fixed_point);
  if (config.has(keys().feed)) layout.erase(keys().feed_bind);
  if (config.has(keys().feed_bind)) layout.erase(keys().feed);
  return layout.with(config);
}

read_options resolve_read_options(const setting_list& config) {
  read_options options;
  options.fields = resolve_fields(config);
  if (const setting* const name = config.find(keys().layout)) {
    if (name->value != "none") options.layout_name = name->value;
    if (config.has(keys().refusal)) name->refuse(config.get(keys().refusal));
  } else {
    options.given = std::make_shared<const setting_list>(config);
  }
  options.zone_given = config.has(keys().zone);
  options.fixed_point = config.get(keys().fixed_point);
  options.low = config.get(keys().low);
  options.high = config.get(keys().high);
  options.format = config.choice<record_format>(keys().payload);
  options.date_order = config.get(keys().dates);
  options.stamp = config.choice<bar_stamp>(keys().stamp);
  if (config.has(keys().decimal_comma)) options.decimal_mark = config.get(keys().decimal_comma) ? ',' : '.';
  if (const setting* const separator = config.find(keys().separator)) options.separator = separator_in(*separator);
  options.date = config.get(keys().date);
  options.not_before = config.get(keys().not_before);
  if (const setting* const pattern = config.find(keys().name_pattern)) options.name_pattern = pattern_in(*pattern);

  layout& base = options.base_layout;
  base.records = resolve_records(config);
  base.time_format = config.get(keys().time_format);
  base.zone = config.get(keys().zone);
  if (const setting* const columns = config.find(keys().columns))
    base.min_columns = base.max_columns = columns->count(1, max_row_columns);
  base.price_divisor = config.get(keys().price_divisor);
  for (const setting& each : config.all(keys().no_price)) base.no_price.push_back(keys().no_price.read(each));
  base.empty_side_unchanged = config.get(keys().empty_side);
  base.envelope = config.get(keys().envelope);
  base.comments = texts_of(config, keys().comments);
  base.topic_separators = texts_of(config, keys().topic_separator);
  base.topic_prefix = config.get(keys().topic_prefix);
  return options;
}

time_span resolve_span(const setting_list& config) {
  time_span span;
  if (const setting* const from = config.find(keys().from)) span.from = from->time(config.get(keys().zone));
  if (const setting* const to = config.find(keys().to)) span.to = to->time(config.get(keys().zone));
  if (span.from >= span.to) config.find(keys().to)->refuse("must be later than --from");
  const zone clock(config.get(keys().zone));
  if (config.has(keys().from)) span.from_offset = clock.offset_at(span.from);
  if (config.has(keys().to)) span.to_offset = clock.offset_at(span.to);
  return span;
}

std::vector<std::string> unmatched_inputs(const setting_list& config, std::span<const std::string> paths) {
  std::vector<std::string> warnings;
  for (const setting_list::section& table : config.sections(tables::inputs)) {
    const setting& file = file_of(table);
    if (!paths.empty() && std::ranges::none_of(paths, [&](const std::string& path) { return applies_to(file, path); }))
      warnings.push_back(printable(table.origin) + ": [[inputs]] for " + printable(file.value) +
                         " matches no file that is read");
  }
  return warnings;
}

std::vector<file_input> resolve_files(const setting_list& config, std::span<const std::string> paths) {
  const std::vector<setting_list::section> sections = config.sections(tables::inputs);
  std::vector<read_options> options;
  options.reserve(sections.size() + 1);
  for (const auto& table : sections) options.push_back(resolve_read_options(with_layout(config.with(table.settings))));
  options.push_back(resolve_read_options(with_layout(config)));

  std::vector<file_input> inputs;
  for (const std::string& path : paths) {
    const auto table =
        std::ranges::find_if(sections, [&](const auto& each) { return applies_to(file_of(each), path); });
    inputs.push_back({path, options[static_cast<std::size_t>(table - sections.begin())]});
  }
  for (std::size_t i = 0; paths.empty() && i < sections.size(); ++i) {
    for (const std::string& path : files_matching(file_of(sections[i]))) inputs.push_back({path, options[i]});
  }
  return inputs;
}

}  // namespace tickfit
