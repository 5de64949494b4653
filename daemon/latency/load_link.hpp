#pragma once
#include "adapters/bus/tick_encoder.hpp"
#include "daemon/latency/answer_reader.hpp"
#include "daemon/latency/trial.hpp"

namespace tickfit {

/// A daemon or a forwarder to put under load.
struct load_target {
  std::string feed;
  bool binds_feed = false;  ///< the target does, so the load connects
  std::string answers;
  link_security feed_security = {};
  link_security answer_security = {};
  std::function<void()> require_running = [] {};
};

struct load_form {
  bool batches = false;
  std::vector<std::string> measured;  ///< globs; empty for all series
  std::uint64_t run = 0;
};

/// Sends ticks to a target and times its answers.
class load_link {
public:
  /// Returns once the target listens and has given a status. Throws data_error if it does not, or if
  /// others are sending it ticks.
  load_link(load_target target, load_form form, std::span<const std::string> symbols);

  /// The time of the latest estimate that the target has shown.
  [[nodiscard]] timestamp newest_estimate() const { return reader_.last_status().newest; }

  /// As fast as the target takes them, and untimed.
  void pour(std::span<const tick> ticks);

  /// Sends tick k at k / `rate` seconds whatever the target does, and times the answers to those from
  /// `first_timed` on. For a forwarder, `replies` says how many answers each tick is to get.
  [[nodiscard]] trial run(std::span<const tick> ticks, double rate, std::size_t first_timed,
                          std::span<const std::uint16_t> replies = {});

private:
  using steady = std::chrono::steady_clock;
  class schedule;

  void await(const std::string& failure, duration patience, const std::function<bool()>& done) const;
  [[nodiscard]] answer_reader::counters status_after(steady::time_point time) const;
  /// Waits until the target has dealt with all that was sent, or will get no more of it.
  answer_reader::counters settle();
  [[nodiscard]] std::vector<duration> send(std::span<const tick> ticks, const schedule& due, std::size_t first_timed,
                                           std::span<const std::uint16_t> replies);

  load_target target_;
  load_form form_;
  zmq::context_t context_;
  zmq::socket_t socket_;
  std::optional<binding> binding_;
  answer_reader reader_;
  tick_encoder encoder_;
  answer_reader::counters settled_;
  std::uint64_t unsettled_ticks_ = 0;
};

/// A loopback endpoint that is free now.
[[nodiscard]] std::string free_endpoint();

}  // namespace tickfit
