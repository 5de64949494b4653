#pragma once
#include "adapters/config/setting_list.hpp"
#include "adapters/files/file_set.hpp"

namespace tickfit {

/// The files to read, each with what the settings say of it.
[[nodiscard]] std::vector<file_input> resolve_files(const setting_list& given, std::span<const std::string> paths);

}  // namespace tickfit
