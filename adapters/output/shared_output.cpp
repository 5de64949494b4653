#include "adapters/output/shared_output.hpp"

#include <algorithm>

namespace tickfit {

shared_output::shared_output(const std::string& path, std::size_t parts) : file_(path) {
  constexpr std::size_t held_in_all = std::size_t{128} << 20U;
  constexpr std::size_t of_first = 65536;  // it never waits
  while (parts_.size() < parts)
    parts_.emplace_back(*this, parts_.size(), parts_.empty() ? of_first : held_in_all / parts);
}

void shared_output::write(text_output& from) {
  if (!from.buffer().empty()) file_.write(from.buffer());
  from.buffer().clear();
}

void shared_output::part_output::flush() {
  std::unique_lock lock(owner_->mutex_);
  owner_->turn_changed_.wait(lock, [this] { return owner_->turn_ == place_; });
  owner_->write(*this);
}

void shared_output::end_turn(std::size_t place) noexcept {
  const std::scoped_lock lock(mutex_);
  parts_[place].done = true;
  for (; parts_[turn_].done; turn_ = (turn_ + 1) % parts_.size()) {
    parts_[turn_].done = false;
    try {
      write(parts_[turn_]);
    } catch (...) {
      failure_ = std::current_exception();
    }
  }
  turn_changed_.notify_all();
}

void shared_output::check() const {
  if (failure_) std::rethrow_exception(failure_);
}

void shared_output::gather() {
  for (part_output& each : parts_) write(each);
}

}  // namespace tickfit
