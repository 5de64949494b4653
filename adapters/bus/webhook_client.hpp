#pragma once
#include "adapters/settings/keys.hpp"

#include <functional>
#include <memory>

namespace tickfit {

/// The URL of --notify or --notify-file; empty if there is none. Throws a usage_error, which never shows it, if it is
/// not an HTTP or HTTPS address.
[[nodiscard]] std::string resolve_webhook_url(const setting_list& config);

struct post_outcome {
  std::string failure;  ///< empty if it was taken; it holds no part of the URL
  bool worth_retrying = false;
  std::chrono::seconds retry_after{};  ///< as the server asked
};

/// Posts JSON to one URL with libcurl. It checks certificates and follows no redirect. For one thread at a time.
class webhook_client {
public:
  explicit webhook_client(const std::string& url);

  /// Blocks for up to ten seconds. `give_up` is asked twenty times a second.
  [[nodiscard]] post_outcome post(const std::string& json, const std::function<bool()>& give_up);

private:
  // Kept as void, which is what libcurl's handles are, so that its header stays out of this one.
  std::shared_ptr<void> headers_;
  std::shared_ptr<void> request_;
  std::shared_ptr<void> transfers_;
};

}  // namespace tickfit
