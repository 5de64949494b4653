#pragma once

#include <cassert>
#include <string>

namespace tickfit {

/// Room at the end of a string, which is written through a pointer. Appending piece by piece costs more than most
/// pieces do, and a copy from a buffer would wait for the stores that have just filled it.
class text_room {
public:
  text_room(std::string& out, std::size_t bytes) : next(out.data() + out.size()), out_(&out) { widen(bytes); }

  /// It moves `next`.
  void widen(std::size_t bytes) {
    const std::size_t written = used();
    out_->resize(out_->size() + bytes);
    next = out_->data() + written;
  }
  /// Gives back what lies beyond `next`.
  void close() { out_->erase(used()); }

  char* next;

private:
  [[nodiscard]] std::size_t used() const noexcept {
    assert(next <= out_->data() + out_->size());
    return static_cast<std::size_t>(next - out_->data());
  }

  std::string* out_;
};

}  // namespace tickfit
