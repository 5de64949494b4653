#include "adapters/input/file_name.hpp"

#include "adapters/input/byte_source.hpp"
#include "adapters/text/calendar_text.hpp"
#include "adapters/text/strings.hpp"

#include <array>
#include <filesystem>
#include <regex>

namespace tickfit {
namespace {

/// A date in any usual spelling, or a year and month, perhaps with a time of day. Group 1 stands before it, and groups
/// 2 to 4 are the year, month and day, if they come in that order.
const std::regex& dates_in_names() {
  static const std::string year = "(?:19|20)[0-9]{2}";
  static const std::string month = "(?:0[1-9]|1[0-2])";
  static const std::string day = "(?:0[1-9]|[12][0-9]|3[01])";
  static const std::string clock = "(?:[-T_ ]?(?:[01][0-9]|2[0-3])[-.:_h]?[0-5][0-9](?:[-.:_]?[0-5][0-9])?Z?)?";
  static const std::regex dates("(^|[^0-9])(?:(" + year + ")[-._]?(" + month + ")[-._]?(" + day + ")" + clock + "|" +
                                day + "[-._]" + day + "[-._]" + year + clock + "|" + year + "-" + month + ")(?![0-9])");
  return dates;
}

}  // namespace

std::optional<std::chrono::sys_days> date_in_name(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename();
  std::smatch found;
  if (!std::regex_search(name, found, dates_in_names()) || !found[2].matched) return std::nullopt;
  const std::string digits = found.str(2) + found.str(3) + found.str(4);
  std::string_view text = digits;
  return take_date(text, std::nullopt);
}

std::string symbol_from_name(const std::string& path, const std::string& pattern) {
  std::smatch found;
  if (!pattern.empty() && std::regex_search(path, found, std::regex(pattern)) && valid_symbol(found.str(1)))
    return found.str(1);
  static constexpr auto endings = std::to_array<std::string_view>(
      {".gz",  ".zst",  ".xz",    ".bz2",    ".zip",     ".tar", ".tgz",     ".csv",   ".tsv",  ".psv", ".txt",
       ".dat", ".json", ".jsonl", ".ndjson", ".parquet", ".pq",  ".feather", ".arrow", ".xlsx", ".xls", ".ods"});
  std::filesystem::path file = std::filesystem::path(path).filename();
  while (std::ranges::count(endings, lower_case(file.extension().string())) > 0) file = file.stem();
  std::string name = file;
  while (std::regex_search(name, found, dates_in_names())) {
    // A date takes with it the mark that joins it to the rest.
    const std::string before = found.str(1);
    const std::string rest = found.suffix().str().substr(before.empty() && found.suffix().length() > 0 ? 1 : 0);
    name = found.prefix().str().append(before.empty() || is_letter(before.front()) ? before : "").append(rest);
  }
  return path != standard_input && valid_symbol(name) ? name : "series";
}

}  // namespace tickfit
