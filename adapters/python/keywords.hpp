#pragma once
#include "adapters/settings/setting_list.hpp"

#include <utility>

namespace tickfit::python {

/// A call's settings, with their values as text.
struct keywords {
  using entry = std::pair<std::string, std::vector<std::string>>;

  std::vector<entry> entries;              ///< a key, and its value or the items of its list
  std::string config_path;                 ///< empty if there is no config
  std::optional<std::string> config_text;  ///< stands in for the file
};

enum class caller : std::uint8_t { replay, fit, engine, pairs };

/// The settings that the same flags give the command. Throws a usage_error for a key that the caller does not take.
[[nodiscard]] setting_list settings_of(const keywords& arguments, caller from);

}  // namespace tickfit::python
