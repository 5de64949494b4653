#include "adapters/text/errors.hpp"
#include "daemon/commands.hpp"

namespace tickfit {

void latency_command(const invocation& /*call*/) {
  throw usage_error("latency is not built yet");
}

}  // namespace tickfit
