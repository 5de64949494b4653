#pragma once
#include <string>

namespace tickfit {

/// Buffered text on its way somewhere.
class text_output {
public:
  text_output() = default;
  text_output(const text_output&) = delete;
  text_output& operator=(const text_output&) = delete;
  virtual ~text_output() = default;

  /// Append here, then call `spill`.
  [[nodiscard]] std::string& buffer() noexcept { return buffer_; }
  /// Passes the buffer on if it has grown large.
  void spill() {
    if (buffer_.size() >= large_) flush();
  }
  virtual void flush() = 0;

protected:
  std::size_t large_ = 65536;

private:
  std::string buffer_;
};

}  // namespace tickfit
