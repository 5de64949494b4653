#pragma once
#include "tickfit/core/tick.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickfit {

/// One column of a data frame. Its arrays belong to the frame.
struct frame_column {
  enum class kind : std::uint8_t {
    numbers,
    integers,
    local_times,  ///< with no zone of their own; dates, if the unit is a day
    utc_times,
    clocks,  ///< times of day, which count from midnight
    labels,
  };

  static constexpr std::int64_t missing = INT64_MIN;

  kind holds = kind::numbers;
  std::span<const double> numbers;  ///< NaN is missing
  /// For the other kinds. A time counts `unit` from 1970; a label is a place in `labels`, and missing if it is none.
  std::span<const std::int64_t> integers;
  duration unit{1};
  std::vector<std::string> labels;  ///< of `utc_times`: the name of their own zone, if they have one
};

/// The type of the column that gave a frame's times. Results of that type join to the frame.
struct frame_time_type {
  std::size_t place = 0;
  bool local = false;
  duration unit{1};
  std::string zone;  ///< the column's own, or the one that local times were read in
};

/// A table of typed columns, which is read as it would be if it were saved as a CSV. It may come in several parts, of
/// which one is in memory at a time. Its layout is recognised from the first.
class data_frame {
public:
  virtual ~data_frame() = default;

  std::vector<std::string> names;
  std::vector<std::string> tickers;  ///< a second header that names each column's symbol; mostly empty
  std::size_t rows = 0;              ///< of the present part
  std::uint64_t bytes_read = 0;      ///< of its file, if it has one
  /// Of all parts, if that is known. Its progress is then counted with a byte for each row.
  std::optional<std::uint64_t> total_rows;
  /// Its reader sets this, if one column of typed times gives the whole time.
  std::optional<frame_time_type> time_type;

  /// The first `count` rows of the present part. A whole column is asked for only if it is used; those of the first
  /// part are asked for while the frame is opened.
  [[nodiscard]] virtual frame_column column(std::size_t place, std::size_t count) = 0;
  /// Moves on to the next part, and may free the last one's arrays. False, with nothing changed, if there is none.
  virtual bool next_part() { return false; }

protected:
  /// Two headers may come in either order. This leaves the fields in `names`, and the symbols in `tickers`.
  void order_headers();
};

}  // namespace tickfit
