#pragma once
#include "adapters/input/file_set.hpp"
#include "adapters/settings/keys.hpp"

namespace tickfit {

/// The settings over those of the layout that they name, if any.
[[nodiscard]] setting_list with_layout(const setting_list& config);

/// The fields and globs of `where` or `match`.
[[nodiscard]] std::vector<record_layout::condition> conditions_of(const setting_list& config, const key_spec& key);

/// `config` already includes its layout.
[[nodiscard]] read_options resolve_read_options(const setting_list& config);

/// --from and --to, which are in --zone unless they have an offset.
[[nodiscard]] time_span resolve_span(const setting_list& config);

/// The files to read: `paths`, each with the settings of the first [[inputs]] table that matches it; or,
/// if there are none, the files of those tables.
[[nodiscard]] std::vector<file_input> resolve_files(const setting_list& config, std::span<const std::string> paths);

/// A warning for each [[inputs]] table that applies to none of `paths`, if there are any.
[[nodiscard]] std::vector<std::string> unmatched_inputs(const setting_list& config, std::span<const std::string> paths);

}  // namespace tickfit
