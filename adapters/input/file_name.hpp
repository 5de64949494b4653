#pragma once
#include <chrono>
#include <optional>
#include <string>

namespace tickfit {

/// The first date in a file's name, as in 2012-06-21 or 20140505.
[[nodiscard]] std::optional<std::chrono::sys_days> date_in_name(const std::string& path);

/// A file's name without its folders, endings, dates and times, so that daily files of one symbol share it;
/// or the first group of the regular expression `pattern`, if that is found in the path.
[[nodiscard]] std::string symbol_from_name(const std::string& path, const std::string& pattern);

}  // namespace tickfit
