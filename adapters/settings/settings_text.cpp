#include "adapters/settings/settings_text.hpp"

#include "adapters/settings/keys.hpp"
#include "adapters/text/json_writer.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <filesystem>
#include <fmt/format.h>

namespace tickfit {
namespace {

/// The field of a key such as "where.FIELD"; empty for any other.
std::optional<std::string_view> condition_field(std::string_view key) {
  const bool is_condition = consume(key, keys().where.name + '.') || consume(key, keys().match.name + '.');
  return is_condition ? std::optional{key} : std::nullopt;
}

bool shapes_results(const setting& one) {
  if (condition_field(one.key)) return true;
  const key_spec* const key = find_key(one.key);
  if (key == nullptr || key->in(scope::output_file)) return false;
  if (key == &keys().threads || key == &keys().output_columns || key == &keys().pairs.format) return false;
  return key->in(scope::python_replay | scope::inputs_table | scope::spreads_table) ||
         key->group.name == groups::pairs.name;
}

std::string portable_value(const setting& one) {
  if (!names_file(one)) return valid_utf8(one.value) ? one.value : printable(one.value);
  const std::string name = printable(without_folder(one.value));
  const bool looks_built_in = one.key == keys().layout.name && name.find('.') == std::string::npos;
  return looks_built_in ? "./" + name : name;
}

std::string flag_text(const setting& one, const key_spec& key) {
  const std::string value = portable_value(one);
  if (std::ranges::count(fit_option_names(), one.key) > 0)
    return fmt::format(" {} {}", keys().set.flag(), shell_word(one.key + '=' + value));
  const bool is_switch = key.value_name.empty();
  if (is_switch && one.on()) return ' ' + key.flag();
  return fmt::format(" {}{}{}", key.flag(), is_switch || value.starts_with('-') ? '=' : ' ', shell_word(value));
}

std::string toml_key(const std::string& key) {
  const std::optional<std::string_view> field = condition_field(key);
  return field ? key.substr(0, key.size() - field->size()) + toml_string(*field) : key;
}

/// Every value is read from its text, so quotes are needed only where TOML needs them.
std::string toml_value(const setting& one) {
  const std::string value = portable_value(one);
  std::string_view digits = value;
  consume(digits, "-");
  constexpr std::size_t most_digits = 15;
  const bool is_whole =
      !digits.empty() && digits.size() <= most_digits && digits.front() != '0' && std::ranges::all_of(digits, is_digit);
  return is_whole ? value : toml_string(value);
}

std::string toml_lines(const setting_list& table) {
  struct entry {
    std::string key;
    std::vector<std::string> values = {};
    bool listed = false;
  };
  std::vector<entry> entries;
  for (const setting& each : table.values()) {
    if (each.is_flag || !shapes_results(each)) continue;
    auto found = std::ranges::find(entries, each.key, &entry::key);
    if (found == entries.end()) found = entries.insert(found, {each.key});
    if (!each.listed) found->values.clear();
    found->values.push_back(toml_value(each));
    found->listed = each.listed;
  }
  std::string text;
  for (const auto& [key, values, listed] : entries) {
    const std::string joined = fmt::format("{}", fmt::join(values, ", "));
    text += fmt::format("{} = {}\n", toml_key(key), listed ? '[' + joined + ']' : joined);
  }
  return text;
}

}  // namespace

/// JSON's escapes are TOML's too, which also wants one for DEL.
std::string toml_string(std::string_view text) {
  std::string list;
  json_writer(list).values(std::array{text});
  for (std::size_t at = list.find('\x7f'); at != std::string::npos; at = list.find('\x7f', at))
    list.replace(at, 1, "\\u007f");
  return list.substr(1, list.size() - 2);
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view{"+,-./:=@_%"}.find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + '\'';
}

std::string without_folder(const std::string& path) {
  const std::filesystem::path whole = std::filesystem::path(path).lexically_normal();
  return (whole.has_filename() ? whole : whole.parent_path()).filename();
}

bool names_file(const setting& one) {
  if (one.key == keys().layout.name) return one.value.find_first_of("./") != std::string::npos;
  return one.key == keys().actions.name || one.key == keys().file.name;
}

std::string given_flags(const setting_list& given) {
  std::string flags;
  for (const setting& each : given.values()) {
    const key_spec* const key = find_key(each.key);
    if (each.is_flag && key != nullptr && shapes_results(each)) flags += flag_text(each, *key);
  }
  return flags;
}

std::string given_config(const setting_list& given) {
  std::string text = toml_lines(given);
  for (const table_kind& kind : tables::all) {
    if (kind.name == tables::feeds.name) continue;
    for (const setting_list::section& table : given.sections(kind)) {
      text += kind.named ? fmt::format("\n[{}.{}]\n", kind.name, toml_string(table.name))
                         : fmt::format("\n[[{}]]\n", kind.name);
      text += toml_lines(table.settings);
      for (const setting_list::section& inner : table.settings.sections(tables::records))
        text += fmt::format("\n[[{}.{}]]\n{}", kind.name, inner.kind, toml_lines(inner.settings));
    }
  }
  return text.starts_with('\n') ? text.substr(1) : text;
}

}  // namespace tickfit
