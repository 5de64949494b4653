#include "adapters/python/keywords.hpp"

#include "adapters/pairs/pair_search.hpp"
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

/// In the order of `caller`, but for the last.
constexpr auto callers = std::to_array<caller_facts>(
    {{"replay", scope::python_replay}, {"fit", scope::python_fit}, {"Engine", scope::python_engine}});

/// As its flag does, a keyword leaves out the table of its key.
std::string_view keyword_of(const key_spec& key) {
  return std::string_view(key.name).substr(key.name.find('.') + 1);
}

const key_spec& pairs_key(const std::string& keyword) {
  std::vector<const any_key*> taken = sampling_keys();
  taken.push_back(&keys().report);
  std::ranges::copy_if(all_keys(), std::back_inserter(taken), [](const any_key* key) {
    constexpr std::array whole{groups::pairs,   groups::span,    groups::threads, groups::fields,
                               groups::reading, groups::actions, groups::limits};
    return key != &keys().pairs.format && std::ranges::count(whole, key->group.name, &key_group::name) > 0;
  });
  std::vector<std::string_view> known(taken.size());
  std::ranges::transform(taken, known.begin(), [](const any_key* key) { return keyword_of(*key); });
  require_known_key(keyword, known, "pairs");
  return *taken[static_cast<std::size_t>(std::ranges::find(known, keyword) - known.begin())];
}

const key_spec& key_for(const std::string& keyword, const caller_facts& from) {
  const std::string& name = keyword == keyword_of(keys().output_columns) ? keys().output_columns.name : keyword;
  std::vector<std::string_view> known = key_names(from.takes);
  known.insert(known.begin(), keys().set.name);  // it is suggested before any other that is as near
  if (from.takes == scope::python_replay) known.emplace_back("columns");
  require_known_key(name, known, from.name);
  return *find_key(name);
}

void add_keyword(setting_list& flags, const key_spec& key, const std::vector<std::string>& values) {
  if (!key.in(scope::list) || (values.empty() && &key != &keys().set)) {
    flags.add_flag(key, fmt::format("{}", fmt::join(values, ",")));
    return;
  }
  for (const std::string& value : values) flags.add_flag(key, value);
}

}  // namespace

setting_list settings_of(const keywords& arguments, caller from) {
  setting_list flags;
  for (const auto& [keyword, values] : arguments.entries) {
    add_keyword(flags,
                from == caller::pairs ? pairs_key(keyword) : key_for(keyword, callers[static_cast<std::size_t>(from)]),
                values);
  }
  if (arguments.config_text)
    return parse_config(*arguments.config_text, arguments.config_path, config_kind::settings).with(flags);
  return arguments.config_path.empty() ? flags : read_config(arguments.config_path).with(flags);
}

}  // namespace tickfit::python
