#include "adapters/bus/curve_keys.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/commands/console.hpp"

#include <fmt/core.h>

namespace tickfit {

void keygen_command(const invocation& call) {
  if (call.arguments.size() != 1 || call.arguments.front().empty())
    throw usage_error("keygen takes one FILE, for the secret key");
  fmt::print("{}\n", write_key_pair(call.arguments.front()));
  note(fmt::format("the secret key is in {0}; give the other side {0}.pub", printable(call.arguments.front())));
}

}  // namespace tickfit
