#pragma once
#include <optional>
#include <set>
#include <string>

namespace tickfit {

/// How one socket is protected. Keys are CURVE keys in Z85. The default is plain, and binds only on this machine.
struct link_security {
  std::string secret_key = {};            ///< ours; empty for a plain socket
  std::string server_key = {};            ///< for a socket that connects: the other side's public key
  std::set<std::string> allowed = {};     ///< for a socket that binds: the public keys that it admits
  bool insecure_bind = false;             ///< a plain socket may bind off loopback
  std::optional<unsigned> ipc_mode = {};  ///< of the file that an ipc bind makes; empty leaves it to the umask
  std::string domain = {};                ///< set by the guarded_context that enforces `allowed`
  bool in_process = false;                ///< its endpoint may be inproc://, as in a simulation

  [[nodiscard]] bool has_keys_of(const link_security& other) const {
    return secret_key == other.secret_key && server_key == other.server_key && allowed == other.allowed;
  }
};

}  // namespace tickfit
