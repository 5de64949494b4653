#pragma once
#include "adapters/input/input_event.hpp"

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

namespace tickfit {

/// Reads events on a thread of its own, a bounded way ahead of one consumer. Nothing else may touch the
/// source until `next` has returned false, or this object is gone.
class read_ahead {
public:
  explicit read_ahead(event_source& source);

  /// Swaps the next event into `into`. False at the end; rethrows what stopped the reading, if anything did.
  bool next(input_event& into);

private:
  static constexpr std::size_t most_ready = 16;

  void produce(event_source& source, const std::stop_token& stop);

  std::mutex mutex_;  // guards the four members below
  std::deque<input_event> ready_;
  std::vector<input_event> spare_;
  bool ended_ = false;
  std::exception_ptr failure_;
  std::condition_variable_any changed_;
  std::jthread thread_;
};

}  // namespace tickfit
