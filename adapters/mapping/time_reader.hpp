#pragma once
#include "adapters/mapping/layout.hpp"
#include "adapters/text/zone.hpp"

#include <string>

namespace tickfit {

/// The epoch format in which a number of this size is a date from 1973 to 5138; seconds if it is smaller.
[[nodiscard]] time_format epoch_format_for(double magnitude) noexcept;

/// Reads the times of one input as its layout says.
class time_reader {
public:
  /// A symbol's last two times, which settle the hour that a change of clocks repeats.
  struct history {
    timestamp last = earliest_time;
    timestamp before_last = earliest_time;
  };

  explicit time_reader(const layout& source);

  /// `date` is empty unless it has a field of its own. False if the text is no time from 1700 to 2249.
  [[nodiscard]] bool read(std::string_view date, std::string_view text, history& past, timestamp& time);

private:
  [[nodiscard]] bool read_date(std::string_view& text, std::chrono::sys_days& day);
  [[nodiscard]] bool read_text(std::string_view date, std::string_view text, history& past, timestamp& time);
  [[nodiscard]] bool from_local(local_time local, history& past, timestamp& time);

  time_format format_;
  date_order order_;
  bool newest_first_;
  std::chrono::sys_days default_date_;
  zone zone_;
  // Most rows begin with the same date as the one before.
  std::string last_date_text_;
  std::chrono::sys_days last_date_;
};

}  // namespace tickfit
