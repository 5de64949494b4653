#pragma once

#include "adapters/pages/page_json.hpp"
#include "daemon/web/history_store.hpp"

namespace tickfit {

/// What the dashboard remembers: the latest state, each series' history, and what has changed. Not thread-safe.
class dashboard_state {
public:
  /// The histories are stored in the journal's folder, unless that path is empty.
  explicit dashboard_state(std::filesystem::path journal) : histories_(std::move(journal)) {}

  /// Call it four times a second.
  void save_some() { histories_.save_some(); }
  /// `now` is when the tick behind it came, by the wall clock.
  void take(const result& made, timestamp now);

  [[nodiscard]] const latest_state& latest() const noexcept { return latest_; }
  /// Empty if the series has no solve, or is retired.
  [[nodiscard]] std::string page(std::size_t series_index, const series_view& view) const;

  // These write members of an object.
  /// "rows", with every series.
  void write_rows(json_writer& json) const;
  /// "gone" and "rows", with what has changed since `forget_changes`.
  void write_changes(json_writer& json) const;
  void forget_changes() noexcept;
  /// Whether, since then, alerts of an earlier run have been read or found to be still on.
  [[nodiscard]] bool has_resumed_alerts() const noexcept { return has_resumed_alerts_; }

private:
  static constexpr std::size_t remembered_alerts = 10'000;

  struct past {
    timestamp received;
    std::shared_ptr<const mark> present;
    bool changed = false;
  };

  void take_alert(const result& made);
  void take_mark(const result& made, timestamp now);
  void mark_changed(std::size_t index);
  void write_row_of(json_writer& json, std::size_t index) const;

  latest_state latest_{remembered_alerts};
  std::unordered_map<std::size_t, past> series_;  // by index
  history_store histories_;
  std::vector<std::size_t> changed_;
  std::vector<std::string> gone_;
  bool has_resumed_alerts_ = false;
};

}  // namespace tickfit
