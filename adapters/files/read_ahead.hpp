#pragma once
#include "adapters/files/file_set.hpp"

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

namespace tickfit {

/// Parses files on a thread of its own, a bounded way ahead of one consumer. Nothing else may touch the
/// `file_set` until `next` has returned false, or this object is gone.
class read_ahead {
public:
  struct block {
    std::vector<tick> ticks;
    std::vector<std::string> new_symbols;  ///< first numbered since the block before
    std::optional<double> progress;
  };

  explicit read_ahead(file_set& files);

  /// Swaps the next block into `into`. False at the end; rethrows what stopped the reading, if anything did.
  bool next(block& into);

private:
  static constexpr std::size_t most_ready = 16;

  void produce(file_set& files, const std::stop_token& stop);

  std::mutex mutex_;  // guards the four members below
  std::deque<block> ready_;
  std::vector<block> spare_;
  bool ended_ = false;
  std::exception_ptr failure_;
  std::condition_variable_any changed_;
  std::jthread thread_;
};

}  // namespace tickfit
