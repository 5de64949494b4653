#pragma once
#include "adapters/files/line_reader.hpp"
#include "adapters/mapping/read_options.hpp"

#include <string>
#include <vector>

namespace tickfit {

/// How one file is read.
struct file_description {
  std::string path;
  tickfit::layout layout;
  std::uint64_t lines_before_data = 0;
  std::string header_line;  ///< passed over where it comes again, as in files joined end to end
  std::vector<std::string> column_names;
  bool timed = true;           ///< if not, rows are stamped a second apart
  bool needs_date = false;     ///< the times are times of day
  bool named_by_file = false;  ///< nothing in the file names its symbol
  bool bars = false;           ///< bars, daily values or rows with no time
  duration bar_length{};       ///< added to each time: a bar's close is known only when the bar ends

  /// The columns in use, such as "time = DATE, price = CLOSE".
  [[nodiscard]] std::string columns_in_words() const;
};

/// Works out how to read a file from its first lines, and leaves `lines` at its start.
/// Throws, with the flag that would settle it, where the file can be read in more than one way.
[[nodiscard]] file_description describe_file(line_reader& lines, const read_options& options);

}  // namespace tickfit
