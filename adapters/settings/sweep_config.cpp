#include "adapters/settings/sweep_config.hpp"

#include "adapters/settings/engine_config.hpp"
#include "adapters/settings/keys.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace tickfit {
namespace {

struct swept_key {
  std::string key;
  std::vector<std::string> values;
  bool is_list = false;  // its values have + where a flag has commas
};

std::vector<std::string> sweepable_keys() {
  std::vector<std::string> keys = fit_option_keys();
  for (const key_declaration& each : all_keys()) {
    if (each.subject == subject::series || each.key == "max_age" || each.key == "hedge_window")
      keys.emplace_back(each.key);
  }
  return keys;
}

swept_key resolve_key(const setting& given) {
  const std::size_t equals = given.value.find('=');
  if (equals == std::string::npos) given.refuse("must be like window=30m,1h,4h");
  std::string_view key = trimmed(std::string_view{given.value}.substr(0, equals));
  consume(key, "--");
  swept_key swept{std::string(key), split_list(given.value.substr(equals + 1))};
  std::ranges::replace(swept.key, '-', '_');
  const std::vector<std::string> known = sweepable_keys();
  const auto declared = std::ranges::find(all_keys(), swept.key, &key_declaration::key);
  if (declared != all_keys().end() && std::ranges::count(known, swept.key) == 0)
    given.refuse("only the settings of a series can be swept, since the input is read once");
  require_known_key(swept.key, known, given.origin);
  swept.is_list = declared != all_keys().end() && declared->repeats;
  if (swept.values.empty()) given.refuse("needs at least one value");
  if (swept.values.size() > max_variants) given.refuse(fmt::format("has at most {} values", max_variants));
  for (const std::string& value : swept.values) {
    if (!valid_utf8(value) || std::ranges::count(swept.values, value) > 1)
      given.refuse("must list each value once, in UTF-8");
  }
  return swept;
}

}  // namespace

std::string variant::label() const {
  std::string text;
  for (const auto& [key, value] : tags) text += fmt::format("{}{}={}", text.empty() ? "" : " ", key, printable(value));
  return text;
}

std::vector<variant> resolve_variants(const setting_list& given, const input_traits& input) {
  std::vector<swept_key> keys;
  std::size_t count = 1;
  for (const setting& each : given.all("sweep")) {
    swept_key swept = resolve_key(each);
    if (std::ranges::count(keys, swept.key, &swept_key::key) > 0) each.refuse("this key is swept twice");
    count *= swept.values.size();
    if (count > max_variants) each.refuse(fmt::format("a sweep has at most {} combinations", max_variants));
    keys.push_back(std::move(swept));
  }
  std::vector<variant> variants(count);
  for (std::size_t place = 0; place < count; ++place) {
    setting_list own = given;
    std::size_t stride = count;
    for (const auto& [key, values, is_list] : keys) {
      stride /= values.size();
      std::string value = variants[place].tags.emplace_back(key, values[place / stride % values.size()]).second;
      if (is_list) std::ranges::replace(value, '+', ',');
      own.erase(key);
      own.add({key, value, "--sweep " + key + " ="});
    }
    variants[place].settings = resolve_engine(own, input);
  }
  return variants;
}

}  // namespace tickfit
