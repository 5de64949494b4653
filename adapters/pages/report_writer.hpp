#pragma once

#include "adapters/backtest/backtest.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/output/score_text.hpp"
#include "adapters/pages/page_json.hpp"

#include <atomic>

namespace tickfit {

/// What a report says besides the estimates and alerts.
struct report_facts {
  report_facts(std::span<const std::string> input_paths, const backtest_input& source,
               std::span<const tickfit::variant> variants);

  /// Adds what the run read and skipped.
  void add(const backtest_summary& summary);

  std::vector<std::string> paths;
  std::vector<std::string> input;  ///< in lines
  std::vector<std::string> settings;
  std::string variant;  ///< of a sweep: the one whose estimates and alerts are shown
};

/// Writes a backtest as one page that needs no other file. Its memory, and the page's size, are bounded whatever
/// the input's length and its number of series; the page says what it leaves out.
class report_writer {
public:
  explicit report_writer(const std::string& path) : out_(path) {}

  // These two are those of a `result_consumer`, for one variant.
  void prepare(const solve_result& solve, result& made) const;
  void take(const result& made);
  /// Call it once, after the closing estimates.
  void commit(const report_facts& facts, const ranked_scores& scores);

private:
  static constexpr std::size_t remembered_alerts = 10'000;

  struct page {
    solve_history history;
    std::shared_ptr<const series_view> view;  // once it has closed
  };

  void write(json_writer& json, const report_facts& facts, const ranked_scores& scores);
  [[nodiscard]] std::vector<std::string> left_out(std::size_t pages) const;

  output_file out_;
  latest_state latest_{remembered_alerts};  // with closing solves only
  std::map<std::string, page, std::less<>> pages_;
  std::atomic<bool> pages_full_ = false;
  std::size_t closed_ = 0;
  std::size_t rows_without_page_ = 0;
};

}  // namespace tickfit
