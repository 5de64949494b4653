#include "adapters/bus/host_address.hpp"

#include <arpa/inet.h>
#include <charconv>
#include <string>

namespace tickfit {

host_kind kind_of_host(std::string_view host) {
  const std::string text(without_brackets(host));
  const auto address = [](bool loopback) { return loopback ? host_kind::loopback_address : host_kind::other_address; };
  if (in_addr v4{}; inet_pton(AF_INET, text.c_str(), &v4) == 1) return address(text.starts_with("127."));
  if (in6_addr v6{}; inet_pton(AF_INET6, text.c_str(), &v6) == 1) return address(IN6_IS_ADDR_LOOPBACK(&v6));
  return host_kind::name;
}

std::string_view without_brackets(std::string_view host) noexcept {
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

std::optional<std::uint16_t> read_port(std::string_view text) noexcept {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), port);
  return text == "*" || (error == std::errc{} && end == text.end()) ? std::optional{port} : std::nullopt;
}

}  // namespace tickfit
