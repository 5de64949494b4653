#pragma once
#include "adapters/settings/setting_list.hpp"
#include "tickfit/engine/settings.hpp"

#include <array>

namespace tickfit {

/// In the order of `transform`.
inline constexpr auto transform_names =
    std::to_array<std::string_view>({"level", "log", "return", "abs-return", "velocity"});

/// What an input suggests for the settings that the user leaves out.
struct input_traits {
  bool bars = false;
  duration median_gap{};    ///< between a symbol's ticks
  duration shortest_gap{};  ///< equal to the median if the ticks are evenly spaced
};

/// Throws a usage_error that names any impossible setting.
[[nodiscard]] series_settings resolve_series(const setting_list& given, const input_traits& input = {});

/// The flags that give these settings whatever the input, but for trading hours.
[[nodiscard]] std::string as_flags(const series_settings& settings);

/// A count of steps, given as one or as a length of time.
[[nodiscard]] std::size_t steps_in(const setting& given, std::optional<duration> step, std::size_t least,
                                   std::size_t most);

[[nodiscard]] std::size_t default_window(const series_settings& settings) noexcept;

/// The fits that `key` lists, checked and without repeats.
[[nodiscard]] std::vector<std::string> resolve_fits(const setting_list& given, std::string_view key);

}  // namespace tickfit
