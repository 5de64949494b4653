#pragma once
#include "adapters/settings/keys.hpp"

#include <functional>
#include <string>
#include <vector>

namespace tickfit {

/// What a command is asked to do: the config file's settings under the flags', and the other arguments.
struct invocation {
  setting_list settings;
  std::vector<std::string> arguments;
  std::function<setting_list()> read_settings;  ///< as they stand now
};

// Each throws usage_error or data_error on failure.
void run_command(const invocation& call);
void replay_command(const invocation& call);
void pairs_command(const invocation& call);
void inspect_command(const invocation& call);
void layouts_command(const invocation& call);
void publish_command(const invocation& call);
void watch_command(const invocation& call);
void simulate_command(const invocation& call);
void latency_command(const invocation& call);
void keygen_command(const invocation& call);

/// Parses the command line and runs the command.
void dispatch(int argc, const char* const* argv);

}  // namespace tickfit
