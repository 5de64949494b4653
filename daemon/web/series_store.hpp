#pragma once
#include "daemon/web/series_record.hpp"
#include "daemon/live/outbox.hpp"

#include <unordered_map>

namespace tickfit {

/// What the dashboard remembers of every series, and of the alerts. Taking news parses no estimate: that is left
/// until somebody looks. Not thread-safe.
class series_store {
public:
  void take(const outbox::item& news, timestamp now);

  [[nodiscard]] std::optional<std::size_t> index_of(std::string_view name) const;
  /// Null if it has been retired.
  [[nodiscard]] const series_record* find(std::size_t index) const;
  [[nodiscard]] const alert_book& alerts() const noexcept { return alerts_; }

  /// Appends the member "rows", with every series.
  void append_rows(std::string& out) const;
  /// Appends the members "rows" and "gone", with what has changed since `forget_changes`.
  void append_changes(std::string& out) const;
  void forget_changes() noexcept;

  /// Appends the member "estimates", with the series from the name `from` on; and "next", if some did not fit.
  void append_estimates(std::string& out, std::string_view from) const;

private:
  static constexpr std::size_t remembered_alerts = 10'000;

  struct stored {
    series_record record;
    bool changed = false;
  };

  void take_solve(std::size_t index, const solve_digest& solve, timestamp now);
  void take_estimate(const outbox::item& estimate);
  void mark_changed(std::size_t index, stored& series);
  void retire(std::size_t index, std::string_view name);

  std::unordered_map<std::size_t, stored> series_;
  std::map<std::string, std::size_t, std::less<>> indexes_;  // of those whose estimates have come
  alert_book alerts_{remembered_alerts};
  std::size_t history_bytes_ = SIZE_MAX;  // for each series
  std::vector<std::size_t> changed_;
  std::vector<std::string> gone_;
};

}  // namespace tickfit
