#pragma once
#include <functional>
#include <string>
#include <sys/types.h>

namespace tickfit {

/// Runs a function in a fork of this process, with its standard error kept aside. The fork ends with this
/// object, or with this process however that ends. Make it before any thread.
class child_process {
public:
  /// `name` is for messages.
  child_process(std::string name, const std::function<void()>& work);
  ~child_process();
  child_process(const child_process&) = delete;
  child_process& operator=(const child_process&) = delete;

  /// Throws a data_error, with the child's last words, if it has ended.
  void require_running();
  [[nodiscard]] pid_t id() const noexcept { return id_; }

private:
  [[nodiscard]] bool ended() noexcept;

  std::string name_;
  int log_;
  pid_t id_ = 0;  // 0 once it has been waited for
};

}  // namespace tickfit
