#include "adapters/settings/stored_settings.hpp"

#include "adapters/settings/keys.hpp"
#include "adapters/text/byte_fields.hpp"

#include <algorithm>

namespace tickfit {
namespace {

using namespace byte_fields;

constexpr unsigned was_flag = 1;
constexpr unsigned was_listed = 2;

/// Settings are stored as they were given, so a changed default needs a version of the defaults. It is the first value
/// of the top table. With none, bars were refitted at every solve.
constexpr std::string_view defaults_key = "defaults";
constexpr std::string_view defaults_version = "2";

bool shapes_estimates(const setting& one) {
  const key_spec* const key = find_key(one.key);
  return key != nullptr && key->in(scope::journal);
}

enum class table_place : std::uint8_t { top, inner };

void put_values(std::string& out, const setting_list& list, table_place place) {
  const auto count = static_cast<std::uint64_t>(std::ranges::count_if(list.values(), shapes_estimates));
  put_number(out, place == table_place::top ? count + 1 : count);
  if (place == table_place::top) {
    put_text(out, defaults_key);
    put_text(out, defaults_version);
    put_number(out, 0);
  }
  for (const setting& each : list.values()) {
    if (!shapes_estimates(each)) continue;
    put_text(out, each.key);
    put_text(out, each.value);
    put_number(out, (each.is_flag ? was_flag : 0) | (each.listed ? was_listed : 0));
  }
}

setting_list take_values(std::string_view& bytes, table_place place) {
  setting_list list;
  bool has_version = false;
  for (std::uint64_t left = take_number(bytes); left > 0; --left) {
    const std::string key{take_text(bytes)};
    const std::string value{take_text(bytes)};
    const std::uint64_t marks = take_number(bytes);
    if (key == defaults_key) {
      has_version = true;
      continue;
    }
    const bool is_flag = (marks & was_flag) != 0;
    const std::string origin = (is_flag ? "--" : "") + key + " (from the journal)";
    list.add({key, value, origin, {}, (marks & was_listed) != 0, is_flag});
  }
  if (place == table_place::top && !has_version) list.add({keys().refit.name, "1", "refit (from the journal)"});
  return list;
}

}  // namespace

std::string pack_settings(const setting_list& config) {
  std::string out;
  put_values(out, config, table_place::top);
  for (const table_kind& kind : tables::of_engine) {
    for (const setting_list::section& table : config.sections(kind)) {
      put_text(out, kind.name);
      put_text(out, table.name);
      put_values(out, table.settings, table_place::inner);
    }
  }
  return out;
}

setting_list unpack_settings(std::string_view packed) {
  setting_list list = take_values(packed, table_place::top);
  while (!packed.empty())
    list.add_section({std::string(take_text(packed)), std::string(take_text(packed)), "the journal",
                      take_values(packed, table_place::inner)});
  return list;
}

setting_list over_stored(const setting_list& config, const setting_list& stored) {
  setting_list merged = config;
  for (const setting& each : stored.values()) {
    if (std::ranges::count(config.values(), each.key, &setting::key) == 0) merged.add(each);
  }
  for (const table_kind& kind : tables::of_engine) {
    if (!config.sections(kind).empty()) continue;
    for (const setting_list::section& table : stored.sections(kind)) merged.add_section(table);
  }
  return merged;
}

}  // namespace tickfit
