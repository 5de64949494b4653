#include "adapters/config/input_config.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/zone.hpp"

namespace tickfit {
namespace {

char separator_in(const setting& given) {
  if (given.value == "tab" || given.value == "\\t") return '\t';
  if (given.value == "space") return ' ';
  if (given.value.size() != 1 || given.value == "\"" || is_digit(given.value[0]))
    given.refuse("must be one character, or tab or space");
  return given.value[0];
}

std::chrono::sys_days date_in(const setting& given) {
  std::string_view text = given.value;
  const bool year_first = text.find_first_not_of("0123456789") >= 4;
  const auto date = take_date(text, date_order::day_first);
  if (!date || !text.empty() || !year_first) given.refuse("must be a date such as 2024-01-31");
  return *date;
}

std::string zone_in(const setting& given) {
  try {
    return zone(given.value).name();
  } catch (const usage_error&) {
    given.refuse("must be a zone such as America/New_York, or an offset such as UTC-5");
  }
}

record_layout resolve_fields(const setting_list& given) {
  record_layout fields;
  fields.time = given.text("time");
  if (const std::vector<std::string> parts = split_list(fields.time); parts.size() == 2) {
    fields.date = parts[0];
    fields.time = parts[1];
  }
  fields.symbol = given.text("symbol");
  fields.price = given.text("price");
  fields.bid = given.text("bid");
  fields.ask = given.text("ask");
  if (const setting* const name = given.find("name")) {
    if (!valid_symbol(name->value)) name->refuse("a symbol must be 1 to 128 bytes of UTF-8");
    fields.name = name->value;
  }
  return fields;
}

read_options resolve_read_options(const setting_list& given) {
  static constexpr auto orders = std::to_array<std::string_view>({"day-first", "month-first"});
  static constexpr auto marks = std::to_array<std::string_view>({"point", "comma"});
  read_options options;
  options.fields = resolve_fields(given);
  options.time_format = given.choice<time_format>("time_format", time_format_names).value_or(options.time_format);
  options.date_order = given.choice<date_order>("dates", orders);
  if (const setting* const mark = given.find("decimal")) options.decimal_mark = mark->choice(marks) == 0 ? '.' : ',';
  if (const setting* const separator = given.find("separator")) options.separator = separator_in(*separator);
  if (const setting* const date = given.find("date")) options.date = date_in(*date);
  if (const setting* const name = given.find("zone")) options.zone = zone_in(*name);
  return options;
}

}  // namespace

std::vector<file_input> resolve_files(const setting_list& given, std::span<const std::string> paths) {
  const read_options options = resolve_read_options(given);
  std::vector<file_input> inputs;
  for (const std::string& path : paths) inputs.push_back({path, options});
  return inputs;
}

}  // namespace tickfit
