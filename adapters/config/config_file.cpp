#include "adapters/config/config_file.hpp"

#include "adapters/config/keys.hpp"
#include "adapters/text/errors.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <fstream>
#include <sstream>
#include <toml++/toml.h>

namespace tickfit {
namespace {

class config_reader {
public:
  explicit config_reader(std::string path) : path_(std::move(path)), known_(fit_option_keys()) {
    for (const key_declaration& each : all_keys()) known_.emplace_back(each.key);
    known_.emplace_back("set");
  }

  setting_list read(const toml::table& root) {
    for (const auto& [name, node] : root) {
      const toml::table* const table = node.as_table();
      if (table == nullptr) {
        add(std::string(name.str()), node);
        continue;
      }
      for (const auto& [inner_name, inner] : *table) add(fmt::format("{}.{}", name.str(), inner_name.str()), inner);
    }
    return settings_;
  }

private:
  [[nodiscard]] std::string place_of(const toml::node& node) const {
    return fmt::format("{}:{}", path_, node.source().begin.line);
  }

  void add(std::string key, const toml::node& node) {
    std::ranges::replace(key, '-', '_');
    require_known_key(key, known_, place_of(node));
    const toml::array* const list = node.as_array();
    if (list == nullptr) {
      add_value(key, node);
      return;
    }
    const auto declared = std::ranges::find(all_keys(), key, &key_declaration::key);
    if (list->empty() || (key != "set" && (declared == all_keys().end() || !declared->repeats))) {
      throw usage_error(
          fmt::format("{}: {} takes one value{}", place_of(node), key, list->empty() ? " or more" : ", not a list"));
    }
    for (const toml::node& item : *list) add_value(key, item);
  }

  void add_value(const std::string& key, const toml::node& node) {
    if (!node.is_value()) throw usage_error(fmt::format("{}: {} takes a plain value", place_of(node), key));
    std::ostringstream text;
    if (const auto* const string = node.as_string()) {
      text << string->get();
    } else if (const auto* const real = node.as_floating_point()) {
      text << fmt::format("{}", real->get());
    } else if (const auto* const whole = node.as_integer()) {
      text << whole->get();
    } else {
      text << toml::node_view{node};
    }
    if (key == "set") {
      settings_.add_fit_option(text.str(), place_of(node));
    } else {
      settings_.add({key, text.str(), fmt::format("{}: {} =", place_of(node), key)});
    }
  }

  std::string path_;
  std::vector<std::string> known_;
  setting_list settings_;
};

std::string read_whole(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(max_config_bytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad())
    throw usage_error(fmt::format("{}: {}", path, std::generic_category().message(errno)));
  text.resize(static_cast<std::size_t>(file.gcount()));
  if (text.size() > max_config_bytes)
    throw usage_error(fmt::format("{}: a config has at most {} MiB", path, max_config_bytes >> 20U));
  return text;
}

}  // namespace

setting_list read_config(const std::string& path) {
  try {
    return config_reader(path).read(toml::parse(read_whole(path), path));
  } catch (const toml::parse_error& error) {
    throw usage_error(fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
  }
}

}  // namespace tickfit
