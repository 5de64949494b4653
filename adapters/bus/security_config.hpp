#pragma once
#include "adapters/bus/link_security.hpp"
#include "adapters/settings/keys.hpp"

/// Each reads key files, and throws a usage_error if one is bad or CURVE is only half set up.
namespace tickfit {

/// For a socket that binds. It has CURVE if the setting `allow_key` names lists of public keys.
[[nodiscard]] link_security resolve_server(const setting_list& config, const key_spec& allow_key);

/// For a socket that connects. It has CURVE if the setting `server_key` names the other side's public key.
[[nodiscard]] link_security resolve_client(const setting_list& config, const key_spec& server_key);

/// Refuses a setting that no link has taken up, which its user would believe to be protecting one.
void refuse_unused(const setting_list& config, const key_spec& key, bool used, std::string_view needs);

/// Likewise for --key-file, but only as a flag: in a config file it may be there for the daemon.
void refuse_unused_key_flag(const setting_list& config, const link_security& link, std::string_view needs);

}  // namespace tickfit
