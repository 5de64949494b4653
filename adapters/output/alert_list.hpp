#pragma once
#include <deque>
#include <string>
#include <vector>

namespace tickfit {

/// The newest alerts, for a person to read.
class alert_list {
public:
  explicit alert_list(std::size_t most_kept) : most_kept_(most_kept) {}

  /// Takes an alert's JSON. False if it is not one.
  bool add(std::string_view payload);

  /// Of the newest; there must be one.
  [[nodiscard]] std::string newest_line() const;
  /// Empty if there are none.
  [[nodiscard]] std::string render() const;

private:
  std::size_t most_kept_;
  std::deque<std::vector<std::string>> rows_;
  std::uint64_t count_ = 0;
};

}  // namespace tickfit
