#pragma once
#include "adapters/output/output_file.hpp"
#include "daemon/web/series_record.hpp"

namespace tickfit {

/// What a report says besides the estimates and alerts.
struct report_facts {
  std::vector<std::string> paths;
  std::vector<std::string> input;  ///< in lines
  std::vector<std::string> settings;
  std::string variant;  ///< of a sweep: the one whose estimates and alerts are shown
};

/// Writes a backtest as one page that needs no other file. Its memory, and the page's size, are bounded whatever
/// the input's length and its number of series; the page says what it leaves out.
class report_writer final : public estimate_sink {
public:
  explicit report_writer(const std::string& path) : out_(path) {}

  void take(const solve_result& solve) override;
  void alerted(const alert& change) override;

  /// Call it once, after the closing estimates. `scores` is JSON.
  void commit(const report_facts& facts, std::string_view scores);

private:
  static constexpr std::size_t remembered_alerts = 10'000;

  struct entry {
    series_record record;
    bool has_page = false;
    std::optional<series_portrait> portrait;  // once it has closed
  };

  [[nodiscard]] std::string as_json(const report_facts& facts, std::string_view scores);
  [[nodiscard]] std::vector<std::string> left_out(std::size_t rows, std::size_t pages) const;

  output_file out_;
  std::map<std::string, entry, std::less<>> series_;
  std::size_t pages_ = 0;
  std::size_t closed_ = 0;
  alert_book alerts_{remembered_alerts};
  std::string scratch_;
};

}  // namespace tickfit
