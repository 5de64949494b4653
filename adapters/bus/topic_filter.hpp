#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace tickfit {

/// Answers whether a reader has subscribed to a topic, or to some of its messages.
class topic_filter {
public:
  explicit topic_filter(std::vector<std::string> prefixes);

  /// The topic ends with its space.
  [[nodiscard]] bool matches(std::string_view topic) const noexcept;

private:
  std::vector<std::string> shortest_;
};

}  // namespace tickfit
