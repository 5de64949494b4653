#pragma once
#include "adapters/settings/setting_list.hpp"
#include "adapters/input/file_set.hpp"

namespace tickfit {

/// The settings over those of the layout that they name, if any.
[[nodiscard]] setting_list with_layout(const setting_list& given);

/// `given` already includes its layout.
[[nodiscard]] read_options resolve_read_options(const setting_list& given);

/// --from and --to, which are in --zone unless they have an offset.
[[nodiscard]] time_span resolve_span(const setting_list& given);

/// The files to read: `paths`, each with the settings of the first [[inputs]] table that matches it; or,
/// if there are none, the files of those tables.
[[nodiscard]] std::vector<file_input> resolve_files(const setting_list& given, std::span<const std::string> paths);

}  // namespace tickfit
