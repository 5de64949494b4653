#pragma once
#include "adapters/settings/series_config.hpp"

namespace tickfit {

/// Everything that the engine needs: the default series, the [series] rules and the spreads.
/// Throws a usage_error that names any impossible setting.
[[nodiscard]] engine_settings resolve_engine(const setting_list& config, const input_traits& input = {});

/// What readers must know before any input has suggested the rest.
[[nodiscard]] symbol_choice resolve_symbols(const setting_list& config);

[[nodiscard]] std::size_t resolve_threads(const setting_list& config, std::size_t otherwise);

/// A line for the defaults, and one for each of the first few rules and spreads.
[[nodiscard]] std::vector<std::string> in_words(const engine_settings& settings, const input_traits& input = {});

}  // namespace tickfit
