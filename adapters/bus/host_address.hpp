#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tickfit {

enum class host_kind : std::uint8_t { name, loopback_address, other_address };

/// Looks nothing up. An IPv6 address may stand in brackets.
[[nodiscard]] host_kind kind_of_host(std::string_view host);

/// The host's IPv4 address if it has one, or else its IPv6 address, with no brackets. Empty if it has neither. A name
/// is looked up, which may block.
[[nodiscard]] std::optional<std::string> address_of_host(std::string_view host);

[[nodiscard]] std::string_view without_brackets(std::string_view host) noexcept;

/// 0 for "*"; empty if it is no port.
[[nodiscard]] std::optional<std::uint16_t> read_port(std::string_view text) noexcept;

}  // namespace tickfit
