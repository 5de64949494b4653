#pragma once
#include <cstddef>
#include <cstdint>

namespace tickfit {

/// The room that these need, which is more than the text that they leave.
inline constexpr std::size_t number_room = 32;

// Both return the end of the text.
/// Spells a finite number as `std::to_chars` does, only faster, but -0 as 0.
[[nodiscard]] char* write_shortest(char* text, double number) noexcept;
[[nodiscard]] char* write_whole(char* text, std::uint64_t number) noexcept;

}  // namespace tickfit
