#include "adapters/pages/report_facts.hpp"

#include "adapters/input/layout_catalog.hpp"
#include "adapters/settings/keys.hpp"
#include "adapters/settings/settings_text.hpp"
#include "adapters/text/strings.hpp"

#include <map>

namespace tickfit {
namespace {

/// Texts and what stands in their place. A text comes before those that it begins with.
using path_names = std::map<std::string, std::string, std::greater<>>;

/// The settings of the top level and of each [[inputs]] table that name a file.
std::vector<setting> file_settings(const setting_list& given) {
  std::vector<setting> found;
  std::ranges::copy_if(given.values(), std::back_inserter(found), names_file);
  for (const setting_list::section& table : given.sections(tables::inputs))
    std::ranges::copy_if(table.settings.values(), std::back_inserter(found), names_file);
  return found;
}

/// Each path of the run, as a message may spell it.
path_names names_for_paths(const report_facts& facts) {
  path_names names;
  const auto add = [&names](const std::string& path) {
    if (path.find('/') == std::string::npos) return;
    const std::string name = printable(without_folder(path)) + (path.ends_with('/') ? "/" : "");
    names[path] = name;
    names[printable(path)] = name;
  };
  std::ranges::for_each(facts.paths, add);
  add(facts.given->file());
  for (const setting& each : file_settings(*facts.given)) {
    add(each.value);
    add(each.path());
  }
  for (const setting_list::section& table : facts.given->sections(tables::inputs)) add(table.origin);
  return names;
}

std::string with_names_for_paths(std::string line, const path_names& names) {
  for (const auto& [path, name] : names) {
    for (std::size_t at = line.find(path); at != std::string::npos; at = line.find(path, at + name.size()))
      line.replace(at, path.size(), name);
  }
  return valid_utf8(line) ? line : printable(line, SIZE_MAX);
}

void write_recipe(json_writer& json, const report_facts& facts) {
  constexpr std::string_view config_name = "report.toml";
  std::string command = "tickfit " + std::string(facts.command);
  for (const std::string& path : facts.paths) command += ' ' + shell_word(printable(without_folder(path)));
  std::map<std::string, std::string> files;
  if (std::string config = given_config(*facts.given); !config.empty()) {
    command.append(" -c ").append(config_name);
    files.emplace(config_name, std::move(config));
  }
  for (const setting& each : file_settings(*facts.given)) {
    std::error_code gone;
    if (each.key == keys().layout.name && std::filesystem::is_regular_file(each.path(), gone))
      files.emplace(printable(without_folder(each.value)), given_config(load_layout(each)));
  }
  json.member("command", command + given_flags(*facts.given) + " --report report.html");
  json.key("files").array(files, [&](const auto& file) {
    json.object([&] {
      json.member("name", file.first);
      json.member("text", file.second);
    });
  });
}

}  // namespace

void report_facts::write(json_writer& json) const {
  std::string title;
  for (const std::string& path : paths) title += (title.empty() ? "" : ", ") + without_folder(path);
  json.member("title", title == "-" ? "standard input" : printable(title));
  const path_names names = names_for_paths(*this);
  json.key("input").array(input, [&](const std::string& line) { json.value(with_names_for_paths(line, names)); });
  json.key("settings").values(settings);
  json.key("recipe").object([&] { write_recipe(json, *this); });
}

}  // namespace tickfit
