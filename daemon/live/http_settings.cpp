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
  const std::optional<std::uint16_t> port = read_port(text.substr(colon + 1));
  if (!port || host.empty()) address.refuse("must be a host and a port, such as 127.0.0.1:5557, or off");
  const std::optional<std::string> found = host == "*" ? "0.0.0.0" : address_of_host(host);
  if (!found) address.refuse("the name has no address");
  settings.host = *found;
  if (host != "*" && kind_of_host(host) == host_kind::name) settings.names.push_back(lower_case(host));
  if (kind_of_host(settings.host) != host_kind::loopback_address && !config.get(keys().insecure_http))
    address.refuse("is not loopback, and HTTP has no encryption; if the network is trusted, add --insecure-http");
  settings.port = *port;
  settings.is_default = !config.has(keys().http);
  const setting* const key_file = config.find(keys().key_file);
  const bool open = config.get(keys().http_open);
  if (const setting* const token_file = config.find(keys().http_token_file)) {
    if (open) token_file->refuse("protects nothing with --http-open");
    if (token_file->value.empty()) token_file->refuse("must name a file");
    settings.token_file = token_file->path();
  } else if (!open && config.has(keys().allow) && key_file != nullptr) {
    settings.token_file = key_file->path() + ".token";
    settings.token_file_is_default = true;
  }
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
