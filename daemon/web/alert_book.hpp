#pragma once
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>

namespace tickfit {

/// The alerts that are on, and the latest that were sent, each as its JSON.
class alert_book {
public:
  /// It remembers the last `capacity`.
  explicit alert_book(std::size_t capacity) noexcept : capacity_(capacity) {}

  /// Returns the series that it is about.
  const std::string& add(std::string_view payload);

  /// Appends {"active":[...],"recent":[...],"active_count":n,"sent":n,"fired":{kind:n}}. The arrays hold the
  /// newest `most`, newest first.
  void append_summary(std::string& out, std::size_t most) const;
  /// Appends an array of the kinds that are on for one series.
  void append_kinds(std::string& out, std::string_view series) const;
  /// Appends an array of one series' newest `most`, newest first.
  void append_recent(std::string& out, std::string_view series, std::size_t most) const;

  [[nodiscard]] std::uint64_t sent() const noexcept { return sent_; }

private:
  struct entry {
    std::string series;
    std::string payload;
  };
  using by_kind = std::map<std::string, std::uint64_t>;

  std::size_t capacity_;
  std::uint64_t sent_ = 0;
  std::deque<entry> recent_;                          // newest first
  std::map<std::uint64_t, std::string> active_;       // by the number sent before it
  std::map<std::string, by_kind, std::less<>> keys_;  // of `active_`, by series
  by_kind fired_;
};

}  // namespace tickfit
