#pragma once
#include "adapters/config/setting_list.hpp"

namespace tickfit {

inline constexpr std::size_t max_config_bytes = std::size_t{4} << 20U;

/// Reads a TOML file of settings. It may hold the keys of any command.
/// Throws a usage_error, with file and line, on bad TOML or an unknown key.
[[nodiscard]] setting_list read_config(const std::string& path);

}  // namespace tickfit
