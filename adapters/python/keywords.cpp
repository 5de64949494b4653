#include "adapters/python/keywords.hpp"

#include "adapters/settings/config_file.hpp"
#include "adapters/settings/keys.hpp"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace tickfit::python {
namespace {

struct caller_facts {
  std::string_view name;
  std::uint32_t takes;
};

/// In the order of `caller`.
constexpr auto callers = std::to_array<caller_facts>(
    {{"replay", scope::python_replay}, {"fit", scope::python_fit}, {"Engine", scope::python_engine}});

void add_keyword(setting_list& flags, const keywords::entry& entry, const caller_facts& from) {
  const std::vector<std::string>& values = entry.second;
  // As its flag does, a keyword leaves out the table of its key.
  const std::string& name = entry.first == "columns" ? keys().output_columns.name : entry.first;
  std::vector<std::string_view> known = key_names(from.takes);
  known.insert(known.begin(), keys().set.name);  // it is suggested before any other that is as near
  if (from.takes == scope::python_replay) known.emplace_back("columns");
  require_known_key(name, known, from.name);
  const key_spec& key = *find_key(name);
  if (!key.in(scope::list) || (values.empty() && &key != &keys().set)) {
    flags.add_flag(key, fmt::format("{}", fmt::join(values, ",")));
    return;
  }
  for (const std::string& value : values) flags.add_flag(key, value);
}

}  // namespace

setting_list settings_of(const keywords& arguments, caller from) {
  setting_list flags;
  for (const keywords::entry& entry : arguments.entries)
    add_keyword(flags, entry, callers[static_cast<std::size_t>(from)]);
  if (arguments.config_text)
    return parse_config(*arguments.config_text, arguments.config_path, config_kind::settings).with(flags);
  return arguments.config_path.empty() ? flags : read_config(arguments.config_path).with(flags);
}

}  // namespace tickfit::python
