#include "adapters/text/percent_escape.hpp"

#include <charconv>
#include <fmt/core.h>

namespace tickfit {

void append_percent_escaped(std::string& out, std::string_view text) {
  constexpr unsigned char delete_code = 0x7f;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (code <= ' ' || code == '%' || code == delete_code) {
      out += fmt::format("%{:02X}", code);
    } else {
      out += c;
    }
  }
}

std::string_view percent_unescaped(std::string_view text, std::string& buffer) {
  constexpr int hexadecimal = 16;
  if (text.find('%') == std::string_view::npos) return text;
  buffer.clear();
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view digits = text.substr(at + 1, 2);
    unsigned char code = 0;
    const bool escape = text[at] == '%' && digits.size() == 2 &&
                        std::from_chars(digits.begin(), digits.end(), code, hexadecimal).ptr == digits.end();
    buffer += escape ? static_cast<char>(code) : text[at];
    if (escape) at += 2;
  }
  return buffer;
}

}  // namespace tickfit
