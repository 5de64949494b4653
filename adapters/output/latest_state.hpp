#pragma once

#include "tickfit/runner/result.hpp"

#include <deque>
#include <map>
#include <unordered_map>

namespace tickfit {

/// The latest solve of each series, the alerts that are on, and the newest alerts. It shares its records with whoever
/// else keeps them. Not thread-safe.
class latest_state {
public:
  using shared_solve = std::shared_ptr<const solve_record>;
  using shared_alert = std::shared_ptr<const alert_record>;

  /// It remembers the last `recent_alerts`.
  explicit latest_state(std::size_t recent_alerts) noexcept : most_recent_(recent_alerts) {}

  /// A solve that was not kept changes nothing.
  void take(const result& made);
  /// Adds an alert of an earlier run to the recent ones, as the oldest. It turns nothing on.
  void remember(shared_alert change);
  /// Turns on an alert whose start is among those.
  void resume(const shared_alert& start);

  /// Null if that series has no solve, or is retired.
  [[nodiscard]] shared_solve find(std::size_t series_index) const;
  [[nodiscard]] shared_solve find(std::string_view series) const;
  /// The index of each series that has a solve.
  [[nodiscard]] const std::map<std::string, std::size_t, std::less<>>& indexes() const noexcept { return indexes_; }

  // These two are newest first.
  [[nodiscard]] const auto& active_alerts() const noexcept { return active_; }
  [[nodiscard]] const std::deque<shared_alert>& recent_alerts() const noexcept { return recent_; }
  /// The names of one series' alerts that are on, sorted.
  [[nodiscard]] std::vector<std::string_view> active_kinds(const std::string& series) const;
  /// How many were taken, and how many of each name turned on.
  [[nodiscard]] std::uint64_t alerts_taken() const noexcept { return alerts_taken_; }
  [[nodiscard]] const std::map<std::string, std::uint64_t>& alerts_fired() const noexcept { return fired_; }

private:
  void take_alert(const shared_alert& change);

  std::unordered_map<std::size_t, shared_solve> solves_;
  std::map<std::string, std::size_t, std::less<>> indexes_;
  std::size_t most_recent_;
  std::uint64_t alerts_taken_ = 0;
  std::uint64_t activations_ = 0;
  std::deque<shared_alert> recent_;
  std::map<std::uint64_t, shared_alert, std::greater<>> active_;       // by the number that turned on before it
  std::map<std::pair<std::string, std::string>, std::uint64_t> keys_;  // of `active_`, by series and name
  std::map<std::string, std::uint64_t> fired_;
};

}  // namespace tickfit
