#include "adapters/settings/config_file.hpp"

#include "adapters/settings/keys.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/secret_text.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <filesystem>
#include <fmt/core.h>
#include <fstream>
#include <sstream>
#include <toml++/toml.h>

namespace tickfit {
namespace {

std::string text_of(const toml::node& node) {
  if (const auto* const string = node.as_string()) return string->get();
  if (const auto* const real = node.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* const whole = node.as_integer()) return std::to_string(whole->get());
  std::ostringstream text;
  text << toml::node_view{node};
  return text.str();
}

bool takes_conditions(std::string_view key) {
  return key == keys().where.name || key == keys().match.name;
}

/// Reads one table into a list of settings.
class table_reader {
public:
  /// `takes` is the scope of the table's keys.
  table_reader(std::string path, std::uint32_t takes) : path_(std::move(path)), known_(key_names(takes)) {
    for (const table_kind& kind : tables::all) {
      if ((kind.within & takes) == 0) continue;
      sections_.push_back(kind);
      known_.push_back(kind.name);
    }
    if (!keys().fit.in(takes)) return;
    std::ranges::copy(fit_option_names(), std::back_inserter(known_));
    known_.emplace_back(keys().set.name);
  }

  // NOLINTBEGIN(misc-no-recursion): sections nest two deep at most

  setting_list read(const toml::table& table) {
    for (const auto& [name, node] : table) {
      const auto kind = std::ranges::find(sections_, name.str(), &table_kind::name);
      if (kind != sections_.end()) {
        add_sections(*kind, node);
      } else if (!node.is_table() || node.as_table()->empty()) {
        add(std::string(name.str()), node);
      } else if (takes_conditions(name.str()) && std::ranges::count(known_, name.str()) > 0) {
        for (const auto& [field, values] : *node.as_table())
          add_values(fmt::format("{}.{}", name.str(), field.str()), values);
      } else {
        for (const auto& [inner_name, inner] : *node.as_table())
          add(fmt::format("{}.{}", name.str(), inner_name.str()), inner);
      }
    }
    return settings_;
  }

private:
  void add_sections(const table_kind& kind, const toml::node& node) {
    std::vector<std::pair<std::string, const toml::node*>> members;
    if (kind.named && node.is_table()) {
      for (const auto& [name, member] : *node.as_table()) members.emplace_back(name.str(), &member);
    } else if (!kind.named && node.is_array()) {
      for (const toml::node& member : *node.as_array()) members.emplace_back("", &member);
    } else {
      members.emplace_back("", nullptr);
    }
    if (!std::ranges::all_of(
            members, [](const auto& member) { return member.second != nullptr && member.second->is_table(); })) {
      const std::string heading = kind.named ? fmt::format("[{}.NAME]", kind.name) : fmt::format("[[{}]]", kind.name);
      throw usage_error(fmt::format("{}: {} takes tables, each headed {}", origin_of(node), kind.name, heading));
    }
    std::ranges::sort(members, {}, [](const auto& member) {
      return std::pair{member.second->source().begin.line, member.second->source().begin.column};
    });
    for (const auto& [name, member] : members) {
      settings_.add_section({std::string(kind.name), name, origin_of(*member),
                             table_reader(path_, kind.takes).read(*member->as_table())});
    }
  }

  // NOLINTEND(misc-no-recursion)

  [[nodiscard]] std::string origin_of(const toml::node& node) const {
    return fmt::format("{}:{}", path_, node.source().begin.line);
  }

  void add(std::string key, const toml::node& node) {
    std::ranges::replace(key, '-', '_');
    if (node.is_table() &&
        std::ranges::any_of(known_, [&key](std::string_view each) { return each.starts_with(key + '.'); }))
      return;
    require_known_key(key, known_, origin_of(node));
    const key_spec* const declared = find_key(key);
    if (node.is_array() && (declared == nullptr || !declared->in(scope::list)))
      throw usage_error(fmt::format("{}: {} takes one value, not a list", origin_of(node), key));
    add_values(key, node);
  }

  void add_values(const std::string& key, const toml::node& node) {
    const toml::array* const list = node.as_array();
    if (list == nullptr) {
      add_value(key, node, false);
      return;
    }
    if (list->empty()) add_text(key, "", node, false);
    for (const toml::node& item : *list) add_value(key, item, true);
  }

  void add_value(const std::string& key, const toml::node& node, bool listed) {
    if (!node.is_value()) throw usage_error(fmt::format("{}: {} takes a plain value", origin_of(node), printable(key)));
    add_text(key, text_of(node), node, listed);
  }

  void add_text(const std::string& key, const std::string& text, const toml::node& node, bool listed) {
    if (key == keys().set.name) {
      settings_.add_fit_option({key, text, origin_of(node)});
    } else {
      settings_.add({key, text, fmt::format("{}: {} =", origin_of(node), printable(key)),
                     std::filesystem::path(path_).parent_path(), listed});
    }
  }

  std::string path_;
  std::vector<table_kind> sections_;
  std::vector<std::string_view> known_;
  setting_list settings_;
};

std::string read_whole(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 4096> block{};
       file.read(block.data(), block.size()).gcount() > 0 && text.size() <= max_config_bytes;) {
    text.append(block.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (!file.is_open() || file.bad())
    throw usage_error(fmt::format("{}: {}", path, std::generic_category().message(errno)));
  if (text.size() > max_config_bytes)
    throw usage_error(fmt::format("{}: a config has at most {} MiB", path, max_config_bytes >> 20U));
  return text;
}

/// The parser's limit on nesting does not cover dotted keys, and it recurses over them.
void refuse_deep_keys(std::string_view text, const std::string& path) {
  constexpr std::size_t max_dots = 2000;
  std::size_t line = 1;
  std::size_t dots = 0;
  for (const char c : text) {
    line += std::size_t{c == '\n'};
    dots = c == '\n' ? 0 : dots + std::size_t{c == '.'};
    if (dots > max_dots) throw usage_error(fmt::format("{}:{}: a line has at most {} dots", path, line, max_dots));
  }
}

}  // namespace

setting_list parse_config(std::string_view text, const std::string& path, config_kind kind) {
  refuse_deep_keys(text, path);
  try {
    return table_reader(path, kind == config_kind::layout ? scope::layout_file : scope::config)
        .read(toml::parse(text, path));
  } catch (const toml::parse_error& error) {
    throw usage_error(fmt::format("{}:{}: {}", path, error.source().begin.line, printable(error.description())));
  }
}

setting_list read_config(const std::string& path, config_kind kind) {
  const std::string text = read_whole(path);
  if (holds_secret_key(text)) throw usage_error(fmt::format("{}: {}", path, secret_refusal));
  setting_list settings = parse_config(text, path, kind);
  settings.set_file(path);
  return settings;
}

}  // namespace tickfit
