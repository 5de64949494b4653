// Sends ticks as fast as a receiver takes them, and prints as JSON what that cost the receiver.
//
//     tickfit_flood SERIES TICKS_PER_MESSAGE[,...] ROUNDS TICKS_PER_ROUND [TICKFIT run FLAG...]
//
// One tick to a message means JSON, and more mean batches; the rounds take the sizes in turn. The receiver
// is the command given, or else a bare SUB loop.
// Each round is encoded beforehand and sent as a recording, so nothing is dropped or shed,
// and it is timed until the receiver acknowledges its end.
#include "adapters/output/topics.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/text/errors.hpp"
#include "daemon/latency/child_process.hpp"
#include "daemon/latency/load_link.hpp"
#include "daemon/latency/tick_stream.hpp"

#include <fmt/format.h>
#include <fstream>
#include <sstream>
#include <unistd.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;
using steady = std::chrono::steady_clock;

constexpr std::string_view begin_marker = R"(recording {"v":1,"state":"begin"})";
constexpr std::string_view end_marker = R"(recording {"v":1,"state":"end"})";

[[noreturn]] void receive_bare(const std::string& feed) {
  constexpr int queued_messages = 4096;  // as the daemon
  zmq::context_t context;
  zmq::socket_t socket = make_receiver(context, zmq::socket_type::sub);
  socket.set(zmq::sockopt::rcvhwm, queued_messages);
  for (const std::string_view topic : {topics::recording, topics::batch, topics::tick})
    socket.set(zmq::sockopt::subscribe, topic);
  connect(socket, feed);
  for (zmq::message_t frame;;) {
    if (!socket.recv(frame) || frame.to_string_view() != end_marker) continue;
    socket.set(zmq::sockopt::unsubscribe, topics::recording);
    socket.set(zmq::sockopt::subscribe, topics::recording);
  }
}

void execute(std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  execv(words.front(), words.data());
  throw std::system_error(errno, std::generic_category(), command.front());
}

/// Of all the process's threads.
double cpu_seconds(pid_t process) {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0)
    throw data_error("cannot read the receiver's clock");
  return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
}

/// `key` is one of /proc/PID/status, such as "VmRSS:".
double mebibytes(pid_t process, std::string_view key) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string word; status >> word;) {
    if (double kibibytes = 0; word == key && status >> kibibytes) return kibibytes / 1024;
  }
  throw data_error("cannot read the receiver's memory");
}

class flood {
public:
  flood(const std::string& feed, child_process& receiver, std::span<const std::string> symbols)
      : receiver_(&receiver), socket_(context_, zmq::socket_type::xpub) {
    constexpr int patience_ms = 100;
    constexpr int queued_messages = 4096;
    socket_.set(zmq::sockopt::xpub_nodrop, true);
    socket_.set(zmq::sockopt::sndhwm, queued_messages);
    socket_.set(zmq::sockopt::sndtimeo, patience_ms);
    socket_.set(zmq::sockopt::rcvtimeo, patience_ms);
    socket_.set(zmq::sockopt::linger, 0);
    binding_.emplace(socket_, feed);
    for (const std::string& symbol : symbols) encoder_.add_symbol(symbol);
    await_subscription(topics::tick);
  }

  void encode(std::span<const tick> ticks, std::size_t per_message) {
    for (std::size_t first = 0; first < ticks.size(); first += per_message) {
      const std::span<const tick> some = ticks.subspan(first, std::min(per_message, ticks.size() - first));
      const std::string_view message = per_message == 1 ? encoder_.json(some.front()) : encoder_.batch(some);
      bytes_ += message;
      sizes_.push_back(static_cast<std::uint32_t>(message.size()));
    }
    ticks_ += ticks.size();
  }

  void begin() { send(begin_marker); }

  void send_encoded() {
    std::string_view rest = bytes_;
    for (const std::uint32_t size : sizes_) {
      send(rest.substr(0, size));
      rest.remove_prefix(size);
    }
    bytes_.clear();
    sizes_.clear();
  }

  /// Returns when the receiver has dealt with all that was sent.
  void end() {
    send(end_marker);
    await_subscription(topics::recording);
  }

  [[nodiscard]] std::uint64_t ticks() const noexcept { return ticks_; }

private:
  void send(std::string_view message) {
    while (!socket_.send(zmq::buffer(message), zmq::send_flags::none)) receiver_->require_running();
  }

  void await_subscription(std::string_view topic) {
    const std::string wanted = '\1' + std::string(topic);
    for (zmq::message_t event; !socket_.recv(event) || event.to_string_view() != wanted;) receiver_->require_running();
  }

  child_process* receiver_;
  zmq::context_t context_;
  zmq::socket_t socket_;
  std::optional<binding> binding_;
  tick_encoder encoder_{1};
  std::string bytes_;
  std::vector<std::uint32_t> sizes_;
  std::uint64_t ticks_ = 0;
};

/// What was sent, the daemon's next status, and how many estimates came before it.
std::string accounts(const flood& sender, const answer_reader& reader, child_process& daemon) {
  const steady::time_point asked = steady::now() + 100ms;  // an older one may still be on its way
  for (; reader.last_status().at < asked; std::this_thread::sleep_for(10ms)) daemon.require_running();
  const answer_reader::counters last = reader.last_status();
  return fmt::format(R"({{"sent":{},"received":{},"status":{}}})", sender.ticks(), last.received, last.json);
}

void measure(std::span<const std::string> arguments) {
  constexpr std::size_t numbers = 4;
  constexpr std::size_t block = 1U << 16U;
  constexpr std::size_t live_batch = 64;  // larger ones would swell the queue, and so the memory measured
  if (arguments.size() < numbers)
    throw usage_error("give SERIES TICKS_PER_MESSAGE ROUNDS TICKS_PER_ROUND [COMMAND...]");
  const auto number = [&](std::size_t place, std::uint64_t least, std::uint64_t most) {
    return setting{"", arguments[place], fmt::format("argument {}", place + 1)}.count(least, most);
  };
  const std::size_t series = number(0, 1, 100'000);
  std::vector<std::size_t> sizes;
  std::istringstream listed(arguments[1]);
  for (std::string size; std::getline(listed, size, ',');)
    sizes.push_back(setting{"", size, "argument 2"}.count(1, 4096));
  if (sizes.empty()) throw usage_error("give the ticks in a message");
  const std::size_t rounds = number(2, 1, 100'000);
  const std::size_t per_round = number(3, 1, 30'000'000);
  const bool bare = arguments.size() == numbers;

  const std::string feed = free_endpoint();
  const std::string answers = free_endpoint();
  std::vector<std::string> command(arguments.begin() + numbers, arguments.end());
  command.insert(command.end(), {"--feed", feed, "--publish", answers});
  child_process receiver("the receiver", [&] { bare ? receive_bare(feed) : execute(command); });

  const engine_settings defaults = resolve_engine({});
  simulated_stream stream(symbols_to_simulate(defaults, series), 10ms);
  flood sender(feed, receiver, stream.symbols());
  zmq::context_t context;
  std::optional<answer_reader> reader;
  if (!bare) reader.emplace(context, answers, std::vector<std::string>{});
  const auto audit = [&] { return bare ? "null" : accounts(sender, *reader, receiver); };

  audit();  // so the reader has joined
  sender.begin();
  stream.fill_windows(defaults, [&](std::span<const tick> ticks) {
    sender.encode(ticks, live_batch);
    sender.send_encoded();
  });
  sender.end();
  const std::string before = audit();

  std::vector<std::string> results;
  while (results.size() < rounds) {
    const std::size_t per_message = sizes[results.size() % sizes.size()];
    for (std::size_t made = 0; made < per_round; made += block)
      sender.encode(stream.take(std::min(block, per_round - made)), per_message);
    const double cpu_before = cpu_seconds(receiver.id());
    const steady::time_point start = steady::now();
    sender.begin();
    sender.send_encoded();
    sender.end();
    results.push_back(fmt::format(R"({{"per_message":{},"seconds":{},"cpu_seconds":{},"resident_mib":{}}})",
                                  per_message, std::chrono::duration<double>(steady::now() - start).count(),
                                  cpu_seconds(receiver.id()) - cpu_before, mebibytes(receiver.id(), "VmRSS:")));
  }
  fmt::print("{{\"before\":{},\"rounds\":[{}],\"after\":{},\"peak_mib\":{}}}\n", before, fmt::join(results, ","),
             audit(), mebibytes(receiver.id(), "VmHWM:"));
}

}  // namespace
}  // namespace tickfit

int main(int argc, char** argv) try {
  tickfit::measure(std::vector<std::string>(argv + 1, argv + argc));
  return 0;
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "tickfit_flood: %s\n", error.what()));
  return 1;
}
