#pragma once
#include "adapters/settings/setting_list.hpp"

/// Settings written out again, so that a run can be repeated elsewhere. Only those that shape its results are written:
/// none of a daemon's, and no output. A file is named without its folder.
namespace tickfit {

/// In quotes, with escapes.
[[nodiscard]] std::string toml_string(std::string_view text);
/// In quotes, if a shell would need them.
[[nodiscard]] std::string shell_word(std::string_view text);
/// The last part of a path.
[[nodiscard]] std::string without_folder(const std::string& path);

/// Whether its value is a path.
[[nodiscard]] bool names_file(const setting& one);

/// Those that were flags, each after a space.
[[nodiscard]] std::string given_flags(const setting_list& given);
/// The others, with their tables. Empty if there are none.
[[nodiscard]] std::string given_config(const setting_list& given);

}  // namespace tickfit
