#include "adapters/config/feed_config.hpp"
#include "adapters/config/series_config.hpp"
#include "adapters/mapping/json_fields.hpp"
#include "adapters/mapping/row_splitter.hpp"
#include "adapters/output/estimate_table.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/wire/estimate_message.hpp"
#include "adapters/wire/topics.hpp"
#include "adapters/zeromq/sockets.hpp"
#include "daemon/commands.hpp"
#include "daemon/console.hpp"

#include <csignal>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;
using steady = std::chrono::steady_clock;

volatile std::sig_atomic_t stop_requested = 0;

void subscribe(zmq::socket_t& socket, const invocation& call) {
  std::vector<std::string> fits = resolve_fits(call.settings, "watch.fit");
  if (fits.empty()) {
    for (const fit_declaration& fit : all_fits()) fits.emplace_back(fit.name);
  }
  for (const std::string& fit : fits) {
    if (call.arguments.empty()) socket.set(zmq::sockopt::subscribe, fmt::format("{}{}.", topics::estimate, fit));
    for (const std::string& series : call.arguments) {
      std::string topic;
      append_estimate_topic(topic, fit, series);
      socket.set(zmq::sockopt::subscribe, topic);
    }
  }
  socket.set(zmq::sockopt::subscribe, topics::status);
}

/// The tables under a line on the daemon's health.
class live_view {
public:
  explicit live_view(std::string endpoint) : endpoint_(std::move(endpoint)) {}

  void take_estimate(std::string_view payload) { table_.update(payload); }

  void take_status(std::string_view payload) {
    json_fields status;
    const std::array places{status.want("/ticks"), status.want("/series"), status.want("/feeds/0/state")};
    const std::string padded = std::string(payload) + std::string(record_padding, ' ');
    if (!status.read({padded.data(), payload.size()})) return;
    const auto field = [&](std::size_t which) { return printable(status.fields()[places.at(which)]); };
    health_ = fmt::format("{} ticks, {} series, feed {}", field(0), field(1), field(2));
    last_status_ = steady::now();
  }

  [[nodiscard]] std::string text(std::size_t max_lines) const {
    const bool heard = !health_.empty() && steady::now() - last_status_ < 3s;
    const char* const silence =
        health_.empty() ? "waiting for the daemon" : "THE DAEMON IS SILENT; these estimates are old";
    return fmt::format("{}: {}\n\n{}", endpoint_, heard ? health_ : silence, table_.render(max_lines - 2));
  }

private:
  std::string endpoint_;
  estimate_table table_;
  std::string health_;
  steady::time_point last_status_;
};

/// Redraws the screen in place, cutting lines at its edge.
void draw(const live_view& view, output_file& out) {
  constexpr std::size_t fewest_rows = 10;
  winsize screen{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen);
  std::size_t rows_left = std::max<std::size_t>(screen.ws_row, fewest_rows) - 1;
  out.buffer() += "\033[H\033[?7l";
  for (const char c : view.text(rows_left)) {
    if (c == '\n') out.buffer() += "\033[K";
    out.buffer() += c;
    if (c == '\n' && --rows_left == 0) break;
  }
  out.buffer() += "\033[J\033[?7h";
}

}  // namespace

void watch_command(const invocation& call) {
  static constexpr auto formats = std::to_array<std::string_view>({"jsonl", "table"});
  constexpr auto redraw_interval = 250ms;
  const setting_list& given = call.settings;
  const bool terminal = isatty(STDOUT_FILENO) != 0;
  const bool as_table = given.choice<bool>("watch.format", formats).value_or(terminal);
  const setting* const limit = given.find("watch.for");
  const steady::time_point end =
      limit != nullptr ? steady::now() + limit->length(1ms, 24h * 3650) : steady::time_point::max();
  const std::string endpoint = given.text("watch.connect", given.text("publish", default_estimates));

  zmq::context_t context;
  zmq::socket_t socket = make_receiver(context, zmq::socket_type::sub);
  subscribe(socket, call);
  connect(socket, endpoint);
  for (const int signal : {SIGINT, SIGTERM}) static_cast<void>(std::signal(signal, [](int) { stop_requested = 1; }));

  output_file out("");
  live_view view(endpoint);
  bool heard = false;
  zmq::message_t message;
  for (steady::time_point next_draw = steady::now(); stop_requested == 0 && steady::now() < end; out.flush()) {
    zmq::pollitem_t item{socket.handle(), 0, ZMQ_POLLIN, 0};
    uninterrupted([&] { return zmq::poll(&item, 1, redraw_interval / 5); });
    for (int budget = 1024; budget > 0 && try_receive(socket, message); --budget) {
      const std::string_view frame = message.to_string_view();
      const std::string_view payload = frame.substr(frame.find(' ') + 1);
      if (!std::exchange(heard, true) && !(as_table && terminal)) note("watching " + endpoint);
      if (frame.starts_with(topics::status)) {
        view.take_status(payload);
      } else if (as_table) {
        view.take_estimate(payload);
      } else {
        out.buffer().append(payload) += '\n';
      }
    }
    if (as_table && terminal && steady::now() >= next_draw) {
      draw(view, out);
      next_draw = steady::now() + redraw_interval;
    }
  }
  if (as_table && !terminal) out.buffer() += view.text(SIZE_MAX);
  out.commit();
  if (!heard) note("nothing came from " + endpoint);
}

}  // namespace tickfit
