#pragma once
#include "adapters/input/daily_rows.hpp"
#include "adapters/input/line_reader.hpp"
#include "adapters/input/read_options.hpp"

#include <string>
#include <vector>

namespace tickfit {

struct table_shape;

/// How much of an input's start it is recognised from.
struct head_limits {
  std::size_t most_lines = 2000;
  std::size_t most_bytes = std::size_t{1} << 20U;

  [[nodiscard]] bool wants_more(std::size_t lines, std::size_t bytes) const noexcept {
    constexpr std::size_t fewest_lines = 4;
    return lines < most_lines && (bytes < most_bytes || lines < fewest_lines);
  }
};

/// For an input whose usual head gives each symbol one time only, as a whole market's does.
inline constexpr head_limits long_head{40'000, std::size_t{8} << 20U};

/// How one file is read.
struct file_description {
  std::string path;
  std::string format_in_words;
  std::string layout_name;  ///< given or recognised
  tickfit::layout layout;
  std::uint64_t lines_before_data = 0;
  std::string header_line;  ///< passed over where it comes again, as in files joined end to end
  std::vector<std::string> column_names;
  bool in_memory = false;            ///< a frame, rather than text
  bool timed = true;                 ///< if not, rows are stamped a second apart
  bool needs_date = false;           ///< the times are times of day
  bool named_by_file = false;        ///< nothing in the file names its symbol
  bool named_by_header = false;      ///< the header of its one price names its symbol
  std::vector<tick> first_ticks;     ///< of such a file
  std::vector<std::string> unused;   ///< columns, and members of an archive
  bool bars = false;                 ///< bars, daily values or rows with no time
  duration bar_length{};             ///< zero unless the bars are stamped at their start
  duration delay{};                  ///< added to each time: a bar's close is known only when the bar ends
  bool lacks_spacing = false;        ///< its head shows no symbol at two times
  bool daily = false;                ///< the rows are daily or sparser
  bool keep_stamps = false;          ///< as in `read_options`
  date_rule dates;                   ///< for the times that the layout gives
  bool contract_recognised = false;  ///< no flag named the column of contracts

  [[nodiscard]] bool has_contracts() const;
  /// The columns in use, such as "time = DATE, price = CLOSE".
  [[nodiscard]] std::string columns_in_words() const;
  /// The first few of `unused`.
  [[nodiscard]] std::string unused_in_words() const;
};

/// Works out how to read a file from its first lines, and leaves `lines` at its start.
/// Throws, naming the flag that would decide it, where the file can be read in more than one way.
[[nodiscard]] file_description describe_file(line_reader& lines, const read_options& given);

/// The same for a frame, whose shape is known.
[[nodiscard]] file_description describe_frame(const std::string& path, const table_shape& table,
                                              const read_options& given);

}  // namespace tickfit
