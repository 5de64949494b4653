#pragma once
#include "adapters/config/setting_list.hpp"

#include <string>
#include <vector>

namespace tickfit {

inline constexpr std::string_view default_estimates = "tcp://127.0.0.1:5556";

/// What a command is asked to do: the config file's settings under the flags', and the other arguments.
struct invocation {
  setting_list settings;
  std::vector<std::string> arguments;
};

// Each throws usage_error or data_error on failure.
void run_command(const invocation& call);
void replay_command(const invocation& call);
void inspect_command(const invocation& call);
void layouts_command(const invocation& call);
void publish_command(const invocation& call);
void watch_command(const invocation& call);
void simulate_command(const invocation& call);

/// Parses the command line and runs the command.
void dispatch(int argc, const char* const* argv);

}  // namespace tickfit
