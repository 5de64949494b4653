#include "adapters/input/input_config.hpp"

#include "adapters/input/layout_catalog.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/core/glob.hpp"

#include <filesystem>
#include <regex>

namespace tickfit {
namespace {

namespace fs = std::filesystem;

char separator_in(const setting& given) {
  if (given.value == "tab" || given.value == "\\t") return '\t';
  if (given.value == "space") return ' ';
  if (given.value.size() != 1 || given.value == "\"" || is_digit(given.value[0]))
    given.refuse("must be one character, or tab or space");
  return given.value[0];
}

std::string pattern_in(const setting& given) {
  constexpr std::size_t longest = 200;
  try {
    if (given.value.size() <= longest && std::regex(given.value).mark_count() >= 1) return given.value;
  } catch (const std::regex_error& error) {
    given.refuse(error.what());
  }
  given.refuse("must be a regular expression of at most 200 bytes, with a group in brackets");
}

std::vector<std::string> texts_of(const setting_list& given, std::string_view key) {
  std::vector<std::string> texts;
  for (const setting& each : given.all(key)) {
    if (each.value.empty()) each.refuse("must not be empty");
    texts.push_back(each.value);
  }
  return texts;
}

record_layout resolve_fields(const setting_list& given) {
  constexpr std::string_view where = "where.";
  record_layout fields;
  for (const auto& [key, member] : {std::pair{"time", &record_layout::time},
                                    {"symbol", &record_layout::symbol},
                                    {"price", &record_layout::price},
                                    {"bid", &record_layout::bid},
                                    {"ask", &record_layout::ask},
                                    {"seq", &record_layout::seq},
                                    {"venue", &record_layout::venue},
                                    {"utc_offset", &record_layout::utc_offset}}) {
    fields.*member = given.text(key);
  }
  if (const std::vector<std::string> parts = split_list(fields.time); parts.size() == 2) {
    fields.date = parts[0];
    fields.time = parts[1];
  }
  for (const auto& [key, member] : {std::pair{"name", &record_layout::name}, {"suffix", &record_layout::suffix}}) {
    const setting* const text = given.find(key);
    if (text != nullptr && !valid_symbol(text->value)) text->refuse("must be 1 to 128 bytes of UTF-8");
    fields.*member = given.text(key);
  }
  if (!fields.name.empty()) fields.symbol.clear();
  for (const setting& each : given.values()) {
    if (!each.key.starts_with(where)) continue;
    const std::string field = each.key.substr(where.size());
    if (fields.where.empty() || fields.where.back().field != field) fields.where.push_back({field, {}});
    fields.where.back().values.push_back(each.value);
  }
  return fields;
}

/// Each [[records]] table, over the fields that all share. Their suffixes add up.
std::vector<record_layout> resolve_records(const setting_list& given) {
  std::vector<record_layout> records;
  for (const setting_list::section& table : given.sections("records")) {
    record_layout& record = records.emplace_back(resolve_fields(given.with(table.settings)));
    if (given.find("suffix") != nullptr && table.settings.find("suffix") != nullptr)
      record.suffix += given.text("suffix");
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
  const setting* const file = input.settings.find("file");
  if (file == nullptr) throw usage_error(input.origin + ": an input needs a file");
  return *file;
}

bool applies_to(const setting& file, const fs::path& path) {
  const auto whole = [](const fs::path& each) { return fs::absolute(each).lexically_normal().string(); };
  return glob_matches(file.value, path.filename().string()) || glob_matches(whole(file.path()), whole(path));
}

}  // namespace

setting_list with_layout(const setting_list& given) {
  const setting* const name = given.find("layout");
  if (name == nullptr) return given;
  setting_list layout = load_layout(*name);
  // These pairs are alternatives, so the user's choice of one sets aside the layout's of the other.
  for (const auto& [chosen, displaced] :
       {std::pair{"price", "bid"}, {"price", "ask"}, {"bid", "price"}, {"feed", "feed_bind"}, {"feed_bind", "feed"}}) {
    if (given.find(chosen) != nullptr) layout.erase(displaced);
  }
  return layout.with(given);
}

read_options resolve_read_options(const setting_list& given) {
  static constexpr auto payloads = std::to_array<std::string_view>({"delimited", "json"});
  static constexpr auto orders = std::to_array<std::string_view>({"day-first", "month-first"});
  static constexpr auto marks = std::to_array<std::string_view>({"point", "comma"});
  static constexpr auto stamps = std::to_array<std::string_view>({"start", "end"});
  read_options options;
  options.fields = resolve_fields(given);
  options.format = given.choice<record_format>("payload", payloads);
  options.date_order = given.choice<date_order>("dates", orders);
  options.stamp = given.choice<bar_stamp>("stamp", stamps);
  if (const setting* const mark = given.find("decimal")) options.decimal_mark = mark->choice(marks) == 0 ? '.' : ',';
  if (const setting* const separator = given.find("separator")) options.separator = separator_in(*separator);
  if (const setting* const date = given.find("date")) options.date = date->date();
  if (const setting* const date = given.find("not_before")) options.not_before = date->date();
  if (const setting* const pattern = given.find("name_pattern")) options.name_pattern = pattern_in(*pattern);

  layout& known = options.known;
  known.records = resolve_records(given);
  known.time_format = given.choice<time_format>("time_format", time_format_names).value_or(known.time_format);
  if (const setting* const zone = given.find("zone")) known.zone = zone->zone_name();
  if (const setting* const columns = given.find("columns"))
    known.min_columns = known.max_columns = columns->count(1, max_row_columns);
  known.price_divisor = given.number("price_divisor", 1, 1, max_magnitude);
  known.envelope = given.text("envelope");
  known.comments = texts_of(given, "comments");
  known.topic_separators = texts_of(given, "topic_separator");
  known.topic_prefix = given.text("topic_prefix");
  return options;
}

time_span resolve_span(const setting_list& given) {
  const setting* const zone = given.find("zone");
  time_span span;
  for (const auto& [key, end] : {std::pair{"from", &span.from}, {"to", &span.to}}) {
    if (const setting* const time = given.find(key)) *end = time->time(zone != nullptr ? zone->zone_name() : "UTC");
  }
  if (span.from >= span.to) given.find("to")->refuse("must be later than --from");
  return span;
}

std::vector<file_input> resolve_files(const setting_list& given, std::span<const std::string> paths) {
  const std::vector<setting_list::section> tables = given.sections("inputs");
  std::vector<read_options> options;
  options.reserve(tables.size() + 1);
  for (const auto& table : tables) options.push_back(resolve_read_options(with_layout(given.with(table.settings))));
  options.push_back(resolve_read_options(with_layout(given)));

  std::vector<file_input> inputs;
  for (const std::string& path : paths) {
    const auto table = std::ranges::find_if(tables, [&](const auto& each) { return applies_to(file_of(each), path); });
    inputs.push_back({path, options[static_cast<std::size_t>(table - tables.begin())]});
  }
  for (std::size_t i = 0; paths.empty() && i < tables.size(); ++i) {
    for (const std::string& path : files_matching(file_of(tables[i]))) inputs.push_back({path, options[i]});
  }
  return inputs;
}

}  // namespace tickfit
