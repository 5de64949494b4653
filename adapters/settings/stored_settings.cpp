#include "adapters/settings/stored_settings.hpp"

#include "adapters/settings/keys.hpp"
#include "adapters/text/byte_fields.hpp"

#include <algorithm>

namespace tickfit {
namespace {

using namespace byte_fields;

constexpr auto stored_tables = std::to_array<std::string_view>({"series", "spreads", "groups"});
constexpr unsigned was_flag = 1;
constexpr unsigned was_listed = 2;

bool shapes_estimates(const setting& given) {
  using enum subject;
  constexpr std::array shaping{series, symbols, legs, spread, limits, estimates};
  const auto declared = std::ranges::find(all_keys(), given.key, &key_declaration::key);
  if (declared == all_keys().end()) return std::ranges::count(fit_option_keys(), given.key) > 0;
  return std::ranges::count(shaping, declared->subject) > 0 || given.key == "zone";
}

void put_values(std::string& out, const setting_list& list) {
  put_number(out, static_cast<std::uint64_t>(std::ranges::count_if(list.values(), shapes_estimates)));
  for (const setting& each : list.values()) {
    if (!shapes_estimates(each)) continue;
    put_text(out, each.key);
    put_text(out, each.value);
    put_number(out, (each.is_flag() ? was_flag : 0) | (each.listed ? was_listed : 0));
  }
}

setting_list take_values(std::string_view& bytes) {
  setting_list list;
  for (std::uint64_t left = take_number(bytes); left > 0; --left) {
    const std::string key{take_text(bytes)};
    const std::string value{take_text(bytes)};
    const std::uint64_t marks = take_number(bytes);
    // Whether it was a flag matters, since flags win over tables.
    const std::string origin = ((marks & was_flag) != 0 ? "--" : "") + key + " (from the journal)";
    list.add({key, value, origin, {}, (marks & was_listed) != 0});
  }
  return list;
}

}  // namespace

std::string pack_settings(const setting_list& given) {
  std::string out;
  put_values(out, given);
  for (const std::string_view kind : stored_tables) {
    for (const setting_list::section& table : given.sections(kind)) {
      put_text(out, kind);
      put_text(out, table.name);
      put_values(out, table.settings);
    }
  }
  return out;
}

setting_list unpack_settings(std::string_view packed) {
  setting_list list = take_values(packed);
  while (!packed.empty())
    list.add_section(
        {std::string(take_text(packed)), std::string(take_text(packed)), "the journal", take_values(packed)});
  return list;
}

setting_list over_stored(const setting_list& given, setting_list stored) {
  setting_list merged = given;
  for (const setting& each : given.values()) stored.erase(each.key);
  for (const setting& each : stored.values()) merged.add(each);
  for (const std::string_view kind : stored_tables) {
    if (!given.sections(kind).empty()) continue;
    for (const setting_list::section& table : stored.sections(kind)) merged.add_section(table);
  }
  return merged;
}

}  // namespace tickfit
