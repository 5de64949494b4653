#pragma once
#include "adapters/text/digit_words.hpp"
#include "adapters/text/hour_cache.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_options.hpp"
#include "adapters/text/zone.hpp"

#include <string>
#include <vector>

namespace tickfit {

/// The epoch format in which a number of this size is a date from 1973 to 5138; seconds if it is smaller.
[[nodiscard]] time_format epoch_format_for(double magnitude) noexcept;

/// Zero unless the format is an epoch number.
[[nodiscard]] duration epoch_unit_of(time_format format) noexcept;

/// What any of an input's times have had. Epoch numbers have none of these.
struct time_spelling {
  bool bare_date = false;  ///< a date with no time of day
  bool local = false;      ///< a reading of the zone's clock
  bool offset = false;
};

/// Reads the times of one input.
class time_reader {
public:
  /// A symbol's last two times, which tell apart the two passes of the hour that a change of clocks repeats.
  struct history {
    void add(timestamp time) noexcept { *this = {time, last}; }

    timestamp last = earliest_time;
    timestamp before_last = earliest_time;
  };

  explicit time_reader(const time_options& options);

  /// `date` is empty unless it has a field of its own. False if the text is no time from 1700 to 2249.
  [[nodiscard]] bool read(std::string_view date, std::string_view text, history& past, timestamp& time) {
    if (!date.empty() || !read_quickly(text, time)) return read_any(date, text, past, time);
    past.add(time);
    return true;
  }

  /// Reads a time with no history. False also if it is in a repeated hour, where it needs one.
  [[nodiscard]] bool read_alone(std::string_view text, timestamp& time) {
    if (read_quickly(text, time)) [[likely]]
      return true;
    history none;
    met_repeated_hour_ = false;
    return read_any({}, trimmed(text), none, time) && !met_repeated_hour_;
  }

  /// Converts a time on the zone's clock. False if that clock skips it, or it is out of range.
  [[nodiscard]] bool from_local(local_time local, history& past, timestamp& time);

  [[nodiscard]] time_spelling spelling() const noexcept { return spelling_; }

private:
  /// Reads a whole epoch number, or a written time in the hour and form of the last; false for any other.
  [[nodiscard]] bool read_quickly(std::string_view text, timestamp& time) const noexcept {
    if (epoch_unit_ != 0) {
      std::uint64_t count = 0;
      if (!digit_words::read_long_integer(text, count) || count >= epoch_limit_) return false;
      time = timestamp{duration{count * epoch_unit_}};
      return true;
    }
    return hour_.read(text, time);
  }

  [[nodiscard]] bool read_any(std::string_view date, std::string_view text, history& past, timestamp& time);
  [[nodiscard]] bool read_date(std::string_view& text, std::chrono::sys_days& day);
  [[nodiscard]] bool read_day_and_clock(std::string_view date, std::string_view text, std::chrono::sys_days& day,
                                        clock_reading& clock);
  [[nodiscard]] bool read_text(std::string_view date, std::string_view text, history& past, timestamp& time);
  /// Gives the clock the offset of the zone that its text names. False if that is unknown, or skips the time.
  [[nodiscard]] bool apply_zone_name(std::string_view name, std::chrono::sys_days day, clock_reading& clock,
                                     history past);
  /// Null if there is none of that name, or the input has named too many.
  [[nodiscard]] zone* zone_named(std::string_view name);
  [[nodiscard]] bool convert(zone& from, local_time local, history& past, timestamp& time);

  time_format format_;
  std::uint64_t epoch_unit_ = 0;  // in nanoseconds; 0 unless the format is an epoch number
  std::uint64_t epoch_limit_ = 0;
  hour_cache hour_;
  std::optional<date_order> order_;
  bool newest_first_;
  bool wall_clock_;
  time_spelling spelling_;
  bool met_repeated_hour_ = false;
  std::chrono::sys_days default_date_;
  zone zone_;
  zone utc_;
  std::vector<std::pair<std::string, std::optional<zone>>> named_zones_;  // that the times themselves name
  // Most rows begin with the same date as the one before.
  std::string last_date_text_;
  std::chrono::sys_days last_date_;
};

}  // namespace tickfit
