#include "adapters/text/secret_text.hpp"

#include "adapters/text/strings.hpp"

#include <algorithm>

namespace tickfit {

bool holds_secret_key(std::string_view text) noexcept {
  constexpr std::size_t z85_key_size = 40;
  if (text.find("-----BEGIN ") != std::string_view::npos && text.find(" PRIVATE KEY") != std::string_view::npos)
    return true;
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
  return consume(text, "secret ") && std::min(text.size(), text.find_first_of(" \t\r\n")) == z85_key_size;
}

}  // namespace tickfit
