#include "adapters/settings/sweep_config.hpp"

#include "adapters/settings/engine_config.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace tickfit {
namespace {

struct swept_key {
  const key_spec* key;
  std::vector<std::string> values;  // those of a list have + where a flag has commas
};

swept_key resolve_swept_key(const setting& sweep) {
  const std::size_t equals = sweep.value.find('=');
  if (equals == std::string::npos) sweep.refuse("must be like window=30m,1h,4h");
  std::string_view written = trimmed(std::string_view{sweep.value}.substr(0, equals));
  consume(written, "--");
  std::string name{written};
  std::ranges::replace(name, '-', '_');
  swept_key swept{find_key(name), split_list(sweep.value.substr(equals + 1))};
  if (swept.key != nullptr && swept.key != &keys().set && !swept.key->in(scope::sweep))
    sweep.refuse("only the settings of a series can be swept, since the input is read once");
  std::vector<std::string_view> known = fit_option_names();
  std::ranges::copy(key_names(scope::sweep), std::back_inserter(known));
  require_known_key(name, known, sweep.origin);
  if (swept.values.empty()) sweep.refuse("needs at least one value");
  if (swept.values.size() > max_variants) sweep.refuse(fmt::format("has at most {} values", max_variants));
  for (const std::string& value : swept.values) {
    if (!valid_utf8(value) || std::ranges::count(swept.values, value) > 1)
      sweep.refuse("must list each value once, in UTF-8");
  }
  return swept;
}

}  // namespace

std::string variant::label() const {
  std::string text;
  for (const auto& [key, value] : tags) text += fmt::format("{}{}={}", text.empty() ? "" : " ", key, printable(value));
  return text;
}

std::vector<variant> resolve_variants(const setting_list& config, const input_traits& input) {
  std::vector<swept_key> swept_keys;
  std::size_t count = 1;
  for (const setting& each : config.all(keys().sweep)) {
    swept_key swept = resolve_swept_key(each);
    if (std::ranges::count(swept_keys, swept.key, &swept_key::key) > 0) each.refuse("this key is swept twice");
    count *= swept.values.size();
    if (count > max_variants) each.refuse(fmt::format("a sweep has at most {} combinations", max_variants));
    swept_keys.push_back(std::move(swept));
  }
  std::vector<variant> variants(count);
  for (std::size_t index = 0; index < count; ++index) {
    setting_list own = config;
    std::size_t stride = count;
    for (const auto& [key, values] : swept_keys) {
      stride /= values.size();
      std::string value = values[index / stride % values.size()];
      variants[index].tags.emplace_back(key->name, value);
      if (key->in(scope::list)) std::ranges::replace(value, '+', ',');
      own.erase(*key);
      own.add_flag(*key, value, "--sweep " + key->name + " =");
    }
    variants[index].settings = resolve_engine(own, input);
  }
  return variants;
}

}  // namespace tickfit
