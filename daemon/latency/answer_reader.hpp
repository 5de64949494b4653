#pragma once
#include "adapters/bus/sockets.hpp"
#include "tickfit/engine/settings.hpp"

#include <map>
#include <mutex>
#include <thread>

namespace tickfit {

/// Subscribes to a daemon or a forwarder on a thread of its own, and notes when each answer arrives.
class answer_reader {
public:
  using steady = std::chrono::steady_clock;

  struct answer {
    timestamp tick_time;
    steady::time_point arrived;
  };

  /// Running totals, as of the last status.
  struct counters {
    steady::time_point at;  ///< the clock's epoch before the first
    std::uint64_t ticks = 0;
    std::uint64_t queued = 0;
    std::uint64_t published = 0;
    std::uint64_t shed = 0;
    std::uint64_t received = 0;        ///< of those published
    std::uint64_t seqs_skipped = 0;    ///< in the measured series
    timestamp newest = earliest_time;  ///< of any estimate, snapshots included
    std::string json;                  ///< the status itself
  };

  /// Only the answers of series that match a glob of `measured` are kept.
  answer_reader(zmq::context_t& context, const std::string& endpoint, std::vector<std::string> measured,
                const link_security& security = {});

  [[nodiscard]] counters last_status() const;
  /// Those since the last call. Skips in `seq` are counted afresh from here.
  [[nodiscard]] std::vector<answer> take_answers();

private:
  struct topic_state {
    bool measured = false;
    std::uint64_t seq = 0;
  };

  void read(const std::stop_token& stop);
  void take(std::string_view message, steady::time_point arrived);
  void take_estimate(std::string_view message, steady::time_point arrived);

  zmq::socket_t socket_;
  symbol_choice measured_;
  mutable std::mutex mutex_;  // for all that follows
  std::map<std::string, topic_state, std::less<>> topics_;
  counters running_;
  counters posted_;
  std::vector<answer> answers_;
  std::jthread thread_;
};

}  // namespace tickfit
