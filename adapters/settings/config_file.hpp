#pragma once
#include "adapters/settings/setting_list.hpp"

namespace tickfit {

inline constexpr std::size_t max_config_bytes = std::size_t{4} << 20U;

enum class config_kind : std::uint8_t {
  settings,  ///< the keys of any command, with tables for inputs, feeds, series and spreads
  layout,    ///< only how to read an input
};

/// `path` places the text in messages, and relative paths in it.
/// Throws a usage_error, with file and line, on bad TOML or an unknown key.
[[nodiscard]] setting_list parse_config(std::string_view text, const std::string& path, config_kind kind);
[[nodiscard]] setting_list read_config(const std::string& path, config_kind kind = config_kind::settings);

}  // namespace tickfit
