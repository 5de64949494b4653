#include "adapters/input/time_column.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/time_reader.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

constexpr timestamp unread_time = timestamp::min();

duration median_of(std::vector<duration> lengths) {
  if (lengths.empty()) return {};
  const auto middle = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, middle);
  return *middle;
}

/// A column of the sample read as whole times, and how they follow each other within each symbol.
struct clock_sample {
  clock_sample(const column_finder& columns, std::size_t each, std::span<const std::size_t> rows_before) {
    for (const date_order order : {date_order::day_first, date_order::month_first}) {
      time_options options;
      options.date_order = order;
      time_reader reader(options);
      times.clear();
      for (const table_shape::row& cells : columns.table().rows) {
        if (!reader.read_alone(cells[each], times.emplace_back())) times.back() = unread_time;
      }
      if (readable()) break;
    }
    std::size_t backwards = 0;
    for (std::size_t row = 0; row < times.size(); ++row) {
      const timestamp before = times[rows_before[row]];
      if (times[row] == unread_time || before == unread_time) continue;
      steps += std::size_t{times[row] != before};
      backwards += std::size_t{times[row] < before};
    }
    disorder = std::min(backwards, steps - backwards);
  }

  [[nodiscard]] bool readable() const { return 10 * std::ranges::count(times, unread_time) <= std::ssize(times); }

  /// The longest of a day, a minute and a second that all times are multiples of; else zero.
  [[nodiscard]] duration resolution() const {
    for (const duration unit : std::to_array<duration>({24h, 1min, 1s})) {
      const auto is_whole = [unit](timestamp time) {
        return time == unread_time || time.time_since_epoch() % unit == 0s;
      };
      if (std::ranges::all_of(times, is_whole)) return unit;
    }
    return {};
  }

  /// The median of how far these times are ahead of the other's.
  [[nodiscard]] duration lead_over(const clock_sample& other) const {
    constexpr duration longest = std::chrono::years{10};
    std::vector<duration> leads;
    for (std::size_t row = 0; row < times.size(); ++row) {
      const timestamp base = other.times[row];
      if (times[row] != unread_time && base != unread_time)
        leads.push_back(std::clamp(times[row], base - longest, base + longest) - base);
    }
    return median_of(std::move(leads));
  }

  std::vector<timestamp> times;
  std::size_t steps = 0;     ///< to another time
  std::size_t disorder = 0;  ///< steps against the way that most go
};

class time_chooser {
public:
  explicit time_chooser(column_finder& columns) : columns_(&columns), rows_before_(columns.rows_before()) {}

  void choose(const record_layout& wanted) {
    column_choice& chosen = columns_->chosen;
    choose_by_name(wanted);
    if (!chosen.time) chosen.time = find_unnamed();
    if (!chosen.time) return;
    if (wanted.time.empty() && !chosen.date) chosen.time = better_clock(*chosen.time);
    chosen.time_role = columns_->role(*chosen.time);
    column end = wanted.time.empty() ? columns_->best(column_role::bar_end) : std::nullopt;
    if (!wanted.end_time.empty()) end = columns_->named(wanted.end_time, "end_time");
    if (end && !chosen.date) take_bar_ends(*chosen.time, *end);
  }

private:
  using column = column_choice::column;

  [[nodiscard]] clock_sample sample(std::size_t each) const { return {*columns_, each, rows_before_}; }

  [[nodiscard]] bool is_time_of_day(std::size_t each) const {
    constexpr std::size_t longest = 6;  // HHMMSS
    const auto short_number = [](std::string_view cell) {
      return std::min(cell.size(), cell.find_first_of(".,")) <= longest;
    };
    return columns_->kind(each) == cell_kind::clock ||
           (columns_->kind(each) == cell_kind::number &&
            std::ranges::all_of(columns_->table().values(each), short_number));
  }

  void choose_by_name(const record_layout& wanted) {
    column time;
    if (!wanted.time.empty()) time = columns_->named(wanted.time, "--time");
    for (const column_role role : {column_role::time, column_role::bar_start, column_role::bar_end}) {
      if (!time) time = columns_->best(role);
    }
    column date = wanted.date.empty() ? columns_->best(column_role::date) : columns_->named(wanted.date, "--time");
    if (!date || (wanted.date.empty() && columns_->kind(*date) == cell_kind::text))
      date = columns_->first_of(cell_kind::date);
    if (!time || (wanted.time.empty() && date && columns_->kind(*time) == cell_kind::text))
      time = columns_->first_of(cell_kind::clock);
    if (time && date && time != date && (!wanted.date.empty() || is_time_of_day(*time))) columns_->chosen.date = date;
    columns_->chosen.time = time ? time : date;
  }

  /// Whether a column of numbers holds dates such as 20240131, or counts from 1970 to a time that markets have.
  [[nodiscard]] bool looks_like_times(std::size_t each) const {
    constexpr timestamp from = std::chrono::sys_days{std::chrono::year{1990} / 1 / 1};
    constexpr timestamp until = std::chrono::sys_days{std::chrono::year{2100} / 1 / 1};
    if (columns_->kind(each) != cell_kind::number || columns_->role(each) != column_role::unknown ||
        plain_name(columns_->names[each]).ends_with("id"))
      return false;
    const auto is_packed = [](std::string_view cell) { return cell.size() == 8 && take_date(cell, std::nullopt); };
    const clock_sample clock = sample(each);
    const auto is_likely = [&](timestamp time) { return time == unread_time || (time >= from && time < until); };
    return clock.readable() && 4 * clock.disorder <= clock.steps &&
           (std::ranges::all_of(clock.times, is_likely) ||
            std::ranges::all_of(columns_->table().values(each), is_packed));
  }

  [[nodiscard]] column find_unnamed() const {
    column found;
    for (std::size_t each = 0; columns_->width() > 1 && each < columns_->width(); ++each) {
      if (columns_->taken(each) || !looks_like_times(each)) continue;
      if (found) {
        throw data_error(fmt::format("{}: either {} or {} may be the time; give --time, or --time none",
                                     columns_->place, columns_->title(*found), columns_->title(each)));
      }
      found = each;
    }
    return found;
  }

  /// Of two clocks for the same moments, the one by which the rows are sorted, or else the finer.
  [[nodiscard]] std::size_t better_clock(std::size_t usual) const {
    constexpr std::size_t notable_one_in = 100;
    constexpr duration same_moment = 1h;
    std::optional<clock_sample> first;
    for (std::size_t each = 0; each < columns_->width(); ++each) {
      const column_role role = columns_->role(each);
      const bool is_clock = role == column_role::time || role == column_role::bar_start ||
                            (role == column_role::unknown && columns_->kind(each) == cell_kind::date);
      if (columns_->taken(each) || (!is_clock && !has_long_numbers(each))) continue;
      if (!first) first = sample(usual);
      const clock_sample other = sample(each);
      if (!first->readable() || !other.readable() || other.disorder * notable_one_in > other.steps) continue;
      const duration apart = std::chrono::abs(other.lead_over(*first));
      const bool is_sorted = first->disorder * notable_one_in > first->steps && 2 * other.steps > first->steps;
      const bool is_finer = 10 * other.steps > 11 * first->steps && apart < first->resolution();
      if ((is_sorted && apart < same_moment) || is_finer) return each;
    }
    return usual;
  }

  [[nodiscard]] bool has_long_numbers(std::size_t each) const {
    constexpr std::size_t digits_of_seconds = 10;
    return columns_->kind(each) == cell_kind::number &&
           columns_->table().rows.back()[each].find_first_of(".,") >= digits_of_seconds &&
           columns_->table().rows.back()[each].size() >= digits_of_seconds && looks_like_times(each);
  }

  /// Takes a column of the times at which bars end, if each ends after it starts and no two overlap.
  void take_bar_ends(std::size_t start, std::size_t end) {
    const clock_sample starts = sample(start);
    const clock_sample ends = sample(end);
    const duration length = ends.lead_over(starts);
    if (!starts.readable() || !ends.readable() || length <= 0s) return;
    std::size_t overlaps = 0;
    for (std::size_t row = 0; row < rows_before_.size(); ++row) {
      const std::size_t other = rows_before_[row];
      const bool both_open =
          std::max(starts.times[row], starts.times[other]) < std::min(ends.times[row], ends.times[other]);
      overlaps += std::size_t{starts.times[row] != starts.times[other] && both_open};
    }
    if (2 * overlaps > starts.steps) return;
    column_choice& chosen = columns_->chosen;
    chosen.end_time = end;
    // Many give a bar's last instant, such as 09:30:59.999.
    for (const duration unit : std::to_array<duration>({1ns, 1us, 1ms, 1s})) {
      const duration whole = unit == 1s ? 1min : 1s;
      if (starts.resolution() >= whole && (length + unit) % whole == 0s) chosen.end_shortfall = unit;
    }
    chosen.bar_length = length + chosen.end_shortfall;
  }

  column_finder* columns_;
  std::vector<std::size_t> rows_before_;
};

}  // namespace

void choose_time(column_finder& columns, const record_layout& wanted) {
  time_chooser(columns).choose(wanted);
}

void choose_own_times(column_finder& columns) {
  column_choice& chosen = columns.chosen;
  if (chosen.prices.size() < 2 || !chosen.time || chosen.date) return;
  const auto holds_times = [&](std::size_t each) {
    return columns.kind(each) == cell_kind::date || columns.role(each) == chosen.time_role;
  };
  const bool any_role = chosen.time_role != column_role::unknown;
  column_choice::column own;
  std::size_t next = chosen.prices.front().column;
  for (column_choice::price_column& price : chosen.prices) {
    for (; next < price.column; ++next) {
      if (any_role ? holds_times(next) : columns.kind(next) == cell_kind::date) own = next;
    }
    if (own > chosen.time) price.time = own;
  }
}

}  // namespace tickfit
