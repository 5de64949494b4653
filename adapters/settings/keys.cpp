#include "adapters/settings/keys.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace tickfit {
namespace {

std::vector<const any_key*>& declared_keys() {
  static std::vector<const any_key*> declared;
  return declared;
}

}  // namespace

any_key::any_key(key_spec spec, series_binding to_series) : key_spec(std::move(spec)), binding(std::move(to_series)) {
  declared_keys().push_back(this);
}

std::string key_spec::flag() const {
  std::string text = "--" + name.substr(name.find('.') + 1);
  std::ranges::replace(text, '_', '-');
  return text;
}

std::string key_parts::short_name(const setting& text) {
  if (!valid_symbol(text.value)) text.refuse("must be 1 to 128 bytes of UTF-8");
  return text.value;
}

std::string key_parts::usual_fits() {
  return fmt::format("{}", fmt::join(default_fits(), ","));
}

const key_parts::key_table& keys() {
  static const key_parts::key_table table;
  return table;
}

std::span<const any_key* const> all_keys() {
  static_cast<void>(keys());  // the first call makes the descriptors
  return declared_keys();
}

std::span<const fit_option_key> fit_option_keys() {
  static const std::vector<fit_option_key> options = [] {
    std::vector<fit_option_key> all;
    for (const fit_declaration& fit : all_fits()) {
      for (const option_declaration& option : fit.options)
        all.push_back({{groups::series, fmt::format("{}.{}", fit.name, option.name)}, &option});
    }
    return all;
  }();
  return options;
}

const key_spec* find_key(std::string_view name) {
  if (const auto found = std::ranges::find(all_keys(), name, &key_spec::name); found != all_keys().end()) return *found;
  const auto option = std::ranges::find(fit_option_keys(), name, &key_spec::name);
  return option != fit_option_keys().end() ? &*option : nullptr;
}

std::vector<std::string_view> key_names(std::uint32_t scopes) {
  std::vector<std::string_view> names;
  for (const any_key* const key : all_keys()) {
    if (key->in(scopes)) names.emplace_back(key->name);
  }
  return names;
}

std::vector<std::string_view> fit_option_names() {
  std::vector<std::string_view> names;
  for (const key_spec& key : fit_option_keys()) names.emplace_back(key.name);
  return names;
}

void require_known_key(std::string_view name, std::span<const std::string_view> known, std::string_view origin) {
  if (std::ranges::count(known, name) > 0) return;
  throw usage_error(
      fmt::format("{}: unknown key '{}'; the nearest is '{}'", origin, printable(name), nearest(name, known)));
}

}  // namespace tickfit
