#pragma once
#include "adapters/journal/history_file.hpp"
#include "adapters/pages/solve_history.hpp"
#include "tickfit/runner/result.hpp"
#include "tickfit/runner/thread_pool.hpp"

#include <atomic>
#include <deque>

namespace tickfit {

/// The dashboard's history of each series, by name, so that it outlasts a reload. Given a journal's folder, it outlasts
/// the daemon too: histories that have changed are handed to a thread of low priority, which writes them. Not
/// thread-safe.
class history_store {
public:
  using shared_alert = std::shared_ptr<const alert_record>;

  /// With an empty path it keeps nothing on disk.
  explicit history_store(std::filesystem::path journal);
  /// Writes what has changed.
  ~history_store();
  history_store(const history_store&) = delete;
  history_store& operator=(const history_store&) = delete;

  /// Reads the file, and gives its newest alerts, newest first. Call it at the daemon's first result, which shows that
  /// the journal is this daemon's. Later calls do nothing.
  [[nodiscard]] std::vector<shared_alert> open(const result& first, std::size_t most_alerts);

  void add(const solve_record& solve);
  void add(const alert& change);
  /// Its history is kept for an hour, in case it comes back.
  void retire(const std::string& series);
  /// Call it four times a second.
  void save_some();

  /// Empty if there is none.
  [[nodiscard]] const solve_history& of(std::string_view series) const;

private:
  using steady = std::chrono::steady_clock;
  enum class need : std::uint8_t { none, in_turn, soon };
  struct entry {
    solve_history history;
    std::optional<steady::time_point> absent_since;
    need saving = need::none;
  };

  entry& entry_for(std::string_view series);
  void mark(std::string_view series, entry& changed, need how);
  void forget_absent();
  void hand_over(std::size_t most_bytes, bool with_those_in_turn);
  void write(const std::vector<history_file::record>& records) noexcept;

  std::map<std::string, entry, std::less<>> entries_;
  history_limits limits_;
  std::filesystem::path journal_;
  bool is_open_ = false;
  std::uint64_t turns_ = 0;
  std::deque<std::string> soon_;  // those with a new alert or change of state
  std::deque<std::string> in_turn_;
  std::int64_t credit_bytes_ = 0;
  std::optional<history_file> file_;  // after `open`, the writing thread's
  bool is_failing_ = false;           // the same
  std::atomic<bool> is_writing_ = false;
  std::atomic<bool> needs_all_ = false;
  std::optional<thread_pool> writing_;
};

}  // namespace tickfit
