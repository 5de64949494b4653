#include "daemon/live/http_settings.hpp"

#include "adapters/bus/host_address.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>

namespace tickfit {

std::optional<http_settings> http_settings::resolve(const setting_list& config) {
  http_settings settings;
  for (const setting& name : config.items(keys().http_names)) settings.names.push_back(lower_case(name.value));
  const setting address = config.value(keys().http);
  if (address.value == "off") return std::nullopt;

  const std::string_view text = address.value;
  const std::size_t colon = text.rfind(':');
  const std::string_view host = colon == std::string_view::npos ? "localhost" : text.substr(0, colon);
  if (host != "localhost") settings.host = host == "*" ? "0.0.0.0" : without_brackets(host);
  const std::optional<std::uint16_t> port = read_port(text.substr(colon + 1));
  const host_kind kind = kind_of_host(settings.host);
  if (!port || kind == host_kind::name)
    address.refuse("must be an IP address and a port, such as 127.0.0.1:5557, or off");
  if (kind != host_kind::loopback_address && !config.get(keys().insecure_http))
    address.refuse("is not loopback, and HTTP has no authentication; if the network is trusted, add --insecure-http");
  settings.port = *port;
  settings.is_default = !config.has(keys().http);
  return settings;
}

bool http_settings::answers_to(std::string_view host_header) const {
  const std::string name =
      lower_case(host_header.ends_with(']') ? host_header : host_header.substr(0, host_header.rfind(':')));
  const host_kind kind = kind_of_host(name);
  return name == "localhost" || std::ranges::count(names, name) > 0 || kind == host_kind::loopback_address ||
         kind == kind_of_host(host);
}

}  // namespace tickfit
