#pragma once

#include "runner/worker.hpp"

namespace tickfit {

/// Turns what one series says into results, on that series' thread.
class series_sink final : public estimate_sink {
public:
  /// Is given each result at once.
  using delivery = std::function<void(const result& made, std::string_view text)>;

  /// All but `deliver` must outlive it. Without that, results wait in the workspace.
  series_sink(const series_info& series, std::size_t variant, const runner_options& options,
              const result_consumer& consumer, workspace& space, delivery deliver);

  [[nodiscard]] bool wants(std::uint64_t seq) override;
  [[nodiscard]] bool wants_alerts() override;
  [[nodiscard]] bool wants_only_closing() override { return options_->closing_only; }
  [[nodiscard]] bool wants_prompt_solves() override { return space_->policy == solve_policy::all; }
  [[nodiscard]] fit_use use_of(const series_info& series, std::size_t place) override {
    return options_->scores != nullptr ? fit_use{} : consumer_->use_of(series, place);
  }
  void take(const solve_result& solve) override;
  void alerted(const alert& change) override;
  void marked(const mark& present) override;
  void described(const solve_result& series) override;
  void retired(std::string_view series, std::size_t series_index) override;

private:
  void note_solve();
  [[nodiscard]] result begin(result::kind what) const;
  void add(result made);
  void deliver_at_once(const result& made);

  const runner_options* options_;
  const result_consumer* consumer_;
  workspace* space_;
  result solved_;  // It serves one solve after another, for as long as they leave nothing in it.
  std::size_t place_in_batch_ = 0;
  delivery deliver_;
  std::optional<forecaster> forecaster_;
};

}  // namespace tickfit
