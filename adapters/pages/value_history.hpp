#pragma once
#include "adapters/text/json_writer.hpp"
#include "tickfit/engine/estimate.hpp"

#include <array>

namespace tickfit {

struct history_limits {
  std::size_t solves;
  std::size_t bytes;             ///< for the solves; passed only to keep the fewest that make a chart
  std::size_t windows;           ///< how far back the solves must reach; 0 for the whole way
  std::size_t events = 4096;     ///< starts and ends of alerts, and as many changes for each fit; 24 bytes each
  std::size_t forecasts = 1200;  ///< of those that were made within the window
};

/// The sample and the parameters of one series at some of its solves. It keeps the first and the newest, and those in
/// which a column was at its lowest or highest. Of each stretch of `stride` solves it keeps those with the lowest and
/// highest sample, and given room the first, and the extremes of the parameter that moved most unusually there.
/// A value keeps 10 digits, and its distance to either end of its interval is right to 0.4%.
class value_history {
public:
  /// The largest move from one solve to the next, if it left the interval.
  struct sharpest_change {
    double excess = 1;  ///< over the distance to the interval's end
    timestamp as_of = {};
    double from = 0;
    double to = 0;
  };
  struct column {
    std::string key;
    bool is_headline = false;  ///< its extremes come first where there is no room for all
    sharpest_change sharpest = {};
  };

  /// The sample's, and then one for each parameter and hedge ratio. Those that it has already keep their numbers.
  void set_columns(std::vector<column> columns);
  /// `follows` says that no solve was missed since the last.
  void add(const solve_result& solve, bool follows, const history_limits& limits);
  /// For when time has gone back. Returns how many solves it forgot.
  std::uint64_t forget_after(timestamp time);
  void shrink(const history_limits& limits);

  [[nodiscard]] bool empty() const noexcept { return moments_.empty(); }
  /// The place of the first solve at or after that time, or else of the newest.
  [[nodiscard]] std::size_t place_of(timestamp time) const;

  /// Writes the members "stride", "count", "time", "last", "holes" and "even".
  void write_times(json_writer& json) const;
  /// Writes {"value":[...],"low":[...],"high":[...],"sharpest":{...}}, less what would be empty.
  void write_column(json_writer& json, std::size_t place) const;

  void pack(std::string& out) const;
  [[nodiscard]] static value_history unpack(std::string_view& bytes);

private:
  struct moment {
    timestamp as_of;
    std::uint64_t samples;
    std::uint64_t number;  // among the solves added
  };
  /// What is absent is NaN.
  struct interval {
    double value;
    double low;
    double high;
  };
  /// The leading bits of a double, and of two floats.
  struct cell {
    std::array<std::uint16_t, 3> leading;
    std::uint16_t below;
    std::uint16_t above;

    [[nodiscard]] static cell of(const parameter& number) noexcept;
    [[nodiscard]] double value() const noexcept;
    [[nodiscard]] interval read() const noexcept;
  };
  /// Where a column is lowest and highest among some solves.
  struct extremes {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    std::size_t lowest = 0;
    std::size_t highest = 0;

    [[nodiscard]] double range() const noexcept { return std::max(0.0, high - low); }
    void include(const extremes& other) noexcept;
    void mark(std::vector<bool>& kept) const;
  };

  [[nodiscard]] std::span<const cell> row(std::size_t solve) const noexcept;
  [[nodiscard]] std::size_t most_solves(const history_limits& limits) const noexcept;
  /// Such solves are chosen whatever their values, so they are a fair sample.
  [[nodiscard]] bool is_even(std::size_t solve) const noexcept { return moments_[solve].number % stride_ == 0; }
  void note_sharp_changes();
  void thin(const history_limits& limits);
  [[nodiscard]] std::vector<extremes> extremes_by_stretch() const;
  [[nodiscard]] std::vector<bool> outline(std::size_t most) const;
  void keep_only(const std::vector<bool>& kept);
  void truncate(std::size_t solves);
  [[nodiscard]] std::vector<std::size_t> holes() const;

  std::vector<column> columns_;
  std::size_t window_ = 0;
  std::uint64_t stride_ = 1;
  std::vector<moment> moments_;
  std::vector<cell> cells_;  // a row for each moment
};

}  // namespace tickfit
