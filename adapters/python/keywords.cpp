#include "adapters/python/keywords.hpp"

#include "adapters/settings/config_file.hpp"
#include "adapters/settings/keys.hpp"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace tickfit::python {
namespace {

bool takes(caller from, const key_declaration& declared) {
  using enum subject;
  static constexpr auto of_arrays = std::to_array<std::string_view>({"fit", "transform", "dt", "unit", "bars"});
  static constexpr auto of_files =
      std::to_array<std::string_view>({"format", "output", "alert_log", "report", "scores"});
  static constexpr std::array of_engine{series, symbols, limits};
  static constexpr std::array of_input{replay, span, threads, fields, input};
  if (from == caller::fit) return std::ranges::count(of_arrays, declared.key) > 0;
  if (std::ranges::count(of_engine, declared.subject) > 0) return true;
  return from == caller::replay && std::ranges::count(of_input, declared.subject) > 0 &&
         std::ranges::count(of_files, declared.key) == 0;
}

[[noreturn]] void refuse_key(std::string_view key, caller from) {
  static constexpr auto names = std::to_array<std::string_view>({"replay", "fit", "Engine"});
  std::vector<std::string> known{"set"};
  for (const key_declaration& each : all_keys()) {
    if (takes(from, each)) known.emplace_back(each.key);
  }
  require_known_key(key, known, names[static_cast<std::size_t>(from)]);
  std::terminate();  // the key is not among them
}

void add_flag(setting_list& flags, const keywords::entry& entry, caller from) {
  const auto& [key, values] = entry;
  if (key == "set") {
    for (const std::string& assignment : values) flags.add_fit_option(assignment, "--set");
    return;
  }
  const auto declared = std::ranges::find(all_keys(), key, &key_declaration::key);
  if (declared == all_keys().end() || !takes(from, *declared)) refuse_key(key, from);
  if (!declared->repeats || values.size() <= 1) {
    flags.add({key, fmt::format("{}", fmt::join(values, ",")), declared->flag()});
    return;
  }
  for (const std::string& value : values) flags.add({key, value, declared->flag()});
}

}  // namespace

setting_list settings_of(const keywords& given, caller from) {
  setting_list flags;
  for (const keywords::entry& entry : given.entries) add_flag(flags, entry, from);
  if (given.config_text) return parse_config(*given.config_text, given.config_path, config_kind::settings).with(flags);
  return given.config_path.empty() ? flags : read_config(given.config_path).with(flags);
}

}  // namespace tickfit::python
