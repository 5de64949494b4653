#pragma once
#include <string_view>

namespace tickfit {

/// What to say of such a file, in place of any of its text.
inline constexpr std::string_view secret_refusal = "holds a secret key, so it is neither read nor shown";

/// Whether text begins as the secret file of `tickfit keygen` does, or holds a PEM private key.
[[nodiscard]] bool holds_secret_key(std::string_view text) noexcept;

}  // namespace tickfit
