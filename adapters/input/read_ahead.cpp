#include "adapters/input/read_ahead.hpp"

#include <utility>

namespace tickfit {

read_ahead::read_ahead(event_source& source)
    : thread_([this, &source](const std::stop_token& stop) { produce(source, stop); }) {}

void read_ahead::produce(event_source& source, const std::stop_token& stop) {
  std::exception_ptr failure;
  try {
    for (input_event filling; !stop.stop_requested() && source.read(filling);) {
      std::unique_lock lock(mutex_);
      ready_.push_back(std::exchange(filling, {}));
      changed_.notify_all();
      if (ready_.size() >= most_ready) changed_.wait(lock, stop, [this] { return ready_.size() <= most_ready / 2; });
      if (!spare_.empty()) {
        filling = std::move(spare_.back());
        spare_.pop_back();
      }
    }
  } catch (...) {
    failure = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  failure_ = failure;
  ended_ = true;
  changed_.notify_all();
}

bool read_ahead::next(input_event& into) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !ready_.empty() || ended_; });
  if (ready_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return false;
  }
  spare_.push_back(std::exchange(into, std::move(ready_.front())));
  ready_.pop_front();
  if (ready_.size() == most_ready / 2) changed_.notify_all();
  return true;
}

}  // namespace tickfit
