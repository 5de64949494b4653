#include "adapters/bus/host_address.hpp"

#include <arpa/inet.h>
#include <array>
#include <charconv>
#include <netdb.h>
#include <string>

namespace tickfit {

host_kind kind_of_host(std::string_view host) {
  const std::string text(without_brackets(host));
  const auto address = [](bool loopback) { return loopback ? host_kind::loopback_address : host_kind::other_address; };
  if (in_addr v4{}; inet_pton(AF_INET, text.c_str(), &v4) == 1) return address(text.starts_with("127."));
  if (in6_addr v6{}; inet_pton(AF_INET6, text.c_str(), &v6) == 1) return address(IN6_IS_ADDR_LOOPBACK(&v6));
  return host_kind::name;
}

std::optional<std::string> address_of_host(std::string_view host) {
  std::string name(without_brackets(host));
  if (name == "localhost") return "127.0.0.1";
  if (kind_of_host(name) != host_kind::name) return name;
  for (const int family : {AF_INET, AF_INET6}) {
    addrinfo wanted{};
    wanted.ai_family = family;
    addrinfo* found = nullptr;
    if (getaddrinfo(name.c_str(), nullptr, &wanted, &found) != 0) continue;
    std::array<char, NI_MAXHOST> text{};
    const int error =
        getnameinfo(found->ai_addr, found->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    freeaddrinfo(found);
    if (error == 0) return text.data();
  }
  return std::nullopt;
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
