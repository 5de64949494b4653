#include "adapters/bus/security_config.hpp"

#include "adapters/bus/curve_keys.hpp"
#include "adapters/text/errors.hpp"

#include <filesystem>
#include <fmt/core.h>

namespace tickfit {
namespace {

/// A key given in place of its file may be a secret one, so no message repeats it.
std::string key_path(const setting& file) {
  if (is_key(file.value.substr(file.value.rfind(' ') + 1)) && !std::filesystem::exists(file.path()))
    throw usage_error(file.origin + " names no file; give the file that holds a key, never the key itself");
  return file.path();
}

std::string own_secret(const setting_list& config, const setting& wanted_by) {
  const setting* const file = config.find(keys().key_file);
  if (file == nullptr) throw usage_error(wanted_by.origin + " needs --key-file, which `tickfit keygen FILE` makes");
  return read_secret_key(key_path(*file));
}

unsigned ipc_mode_of(const setting& access) {
  constexpr auto words = std::to_array<std::string_view>({"owner", "group", "all"});
  constexpr std::array modes{0600U, 0660U, 0666U};
  return modes[access.choice(words)];
}

}  // namespace

link_security resolve_server(const setting_list& config, const key_spec& allow_key) {
  link_security link{.insecure_bind = config.get(keys().insecure_bind)};
  if (const setting* const mode = config.find(keys().ipc_access)) link.ipc_mode = ipc_mode_of(*mode);
  for (const setting& file : config.all(allow_key)) link.allowed.merge(read_public_keys(key_path(file)));
  if (const setting* const allow = config.find(allow_key)) link.secret_key = own_secret(config, *allow);
  return link;
}

link_security resolve_client(const setting_list& config, const key_spec& server_key) {
  const setting* const file = config.find(server_key);
  if (file == nullptr) return {};
  const std::set<std::string> found = read_public_keys(key_path(*file));
  if (found.size() > 1) file->refuse("must hold one key");
  return {.secret_key = own_secret(config, *file), .server_key = *found.begin()};
}

void refuse_unused(const setting_list& config, const key_spec& key, bool used, std::string_view needs) {
  const setting* const found = config.find(key);
  if (found != nullptr && !used) throw usage_error(fmt::format("{} protects nothing without {}", found->origin, needs));
}

void refuse_unused_key_flag(const setting_list& config, const link_security& link, std::string_view needs) {
  if (const setting* const file = config.find(keys().key_file); file != nullptr && file->is_flag)
    refuse_unused(config, keys().key_file, !link.secret_key.empty(), needs);
}

}  // namespace tickfit
