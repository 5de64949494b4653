#include "adapters/config/engine_config.hpp"
#include "daemon/commands.hpp"
#include "daemon/console.hpp"
#include "daemon/event_loop.hpp"

#include <algorithm>
#include <csignal>

namespace tickfit {

void run_command(const invocation& call) {
  live_settings settings = live_settings::resolve(call.settings);
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // a closed log pipe must not end the daemon
  std::ranges::for_each(in_words(settings.engine), note);
  zmq::context_t context;
  status_board board;
  serve(std::move(settings), context, board, call.read_settings);
}

}  // namespace tickfit
