#pragma once
#include "adapters/text/json_writer.hpp"
#include "tickfit/engine/estimate.hpp"

#include <array>
#include <deque>

namespace tickfit {

/// The forecasts that were made within a series' window, in 40 bytes each, for a page to hold against what happened.
/// Where there are too many they are evenly spaced, whatever their values, so they stay a fair sample.
class forecast_track {
public:
  /// How many fit in the bytes, up to as many as a chart needs.
  [[nodiscard]] static std::size_t most_in(std::size_t bytes) noexcept;

  /// Forgets the forecasts so far if they were of something else. `subject` is any text that tells it apart.
  void set_subject(std::string subject);
  void add(const solve_result& solve, std::size_t most);
  void shrink(std::size_t most);

  [[nodiscard]] bool empty() const noexcept { return kept_.empty(); }
  /// The object "forecasts", which docs/dashboard.md describes.
  void write(json_writer& json) const;

  void pack(std::string& out) const;
  [[nodiscard]] static forecast_track unpack(std::string_view& bytes);

private:
  static constexpr auto column_names = std::to_array<std::string_view>({"next", "q01", "q99", "step_q01", "step_q99"});

  struct entry {
    timestamp as_of;
    std::uint64_t samples;
    std::array<float, column_names.size()> columns;  // NaN for none
  };

  [[nodiscard]] bool is_thinned() const noexcept;
  void keep_if_spaced(const entry& made, std::size_t most);

  std::string subject_;
  std::uint64_t window_ = 0;
  timestamp last_left_out_ = timestamp::min();
  std::deque<entry> kept_;
};

}  // namespace tickfit
