#include "adapters/text/errors.hpp"
#include "daemon/commands.hpp"

namespace tickfit {

void keygen_command(const invocation& /*call*/) {
  throw usage_error("keygen is not built yet");
}

}  // namespace tickfit
