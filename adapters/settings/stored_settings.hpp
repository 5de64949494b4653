#pragma once
#include "adapters/settings/setting_list.hpp"

namespace tickfit {

/// The settings that shape estimates, as a journal keeps them. It leaves out addresses, paths and keys.
[[nodiscard]] std::string pack_settings(const setting_list& config);
/// Throws a data_error if these are no packed settings.
[[nodiscard]] setting_list unpack_settings(std::string_view packed);

/// `config`, and of the `stored` settings those that it does not replace.
[[nodiscard]] setting_list over_stored(const setting_list& config, const setting_list& stored);

}  // namespace tickfit
