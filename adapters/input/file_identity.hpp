#pragma once
#include "adapters/input/input_reader.hpp"

#include <memory>
#include <span>

// Whether several files hold one series or several, where no column says.
namespace tickfit {

using reader_list = std::span<const std::unique_ptr<input_reader>>;

/// The files whose one price has a header that others share, such as "rk", but which are not parts of one series: their
/// names differ by more than numbers, and the header is no ticker or their prices disagree.
[[nodiscard]] std::vector<std::size_t> files_to_name_apart(reader_list files);

/// Files of one name in two folders may be two days of one symbol, or one day of two.
void refuse_namesakes(reader_list files);

/// Rows with no time have no place among another file's, unless each file is a series of its own that is counted alike.
void refuse_untimed_merge(reader_list files);

}  // namespace tickfit
