#pragma once
#include "adapters/pages/page_json.hpp"

#include <set>

namespace tickfit {

/// What a report may show of the series of one variant. It keeps a history and the closing solve of each, and the last
/// window of the few that have the best claim to detail.
class series_archive {
public:
  static constexpr std::size_t most_listed_alerts = 500;

  /// Every variant's archive has an equal share of the memory.
  explicit series_archive(std::size_t variants) noexcept : variants_(variants) {}

  /// A closing solve must come with its view.
  void take(const result& made);
  /// Writes the members "alerts", "rows" and "pages", and gives sentences on what it left out. Call it once.
  [[nodiscard]] std::vector<std::string> write(json_writer& json);

private:
  struct entry {
    solve_history history;
    std::uint64_t own_alerts = 0;  // how many of the user's rules turned on
    std::uint64_t other_alerts = 0;
    std::optional<std::array<double, 2>> stretch;  // once it has closed
    std::shared_ptr<const series_view> view;
    bool in_detail = false;

    /// Drops the samples and curves of its view.
    void give_up_detail();
  };
  /// What a series is ranked by, and its name.
  using claim = std::pair<std::array<double, 2>, std::string_view>;

  void take_alert(const result& made);
  void close(std::string_view series, entry& closed, const result& made);
  /// The closed series: first those that alerted most, and then by stretch.
  [[nodiscard]] std::vector<std::string_view> in_order() const;

  std::size_t variants_;
  latest_state latest_{most_listed_alerts};  // with closing solves only
  std::map<std::string, entry, std::less<>> entries_;
  std::size_t shared_among_ = 1;  // how many series the memory is now divided by
  std::set<claim> most_stretched_;
  std::set<claim> most_alerted_;
};

}  // namespace tickfit
