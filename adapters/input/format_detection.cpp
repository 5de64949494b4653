#include "adapters/input/format_detection.hpp"

#include "adapters/input/byte_source.hpp"
#include "adapters/input/symbol_table.hpp"
#include "adapters/text/time_reader.hpp"
#include "adapters/text/numbers.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <regex>

namespace tickfit {
namespace {

/// 20240131, 202401310930 or 20240131093000, rather than a count from the epoch.
bool is_packed_date(std::string_view cell) {
  const bool right_length = cell.size() == 8 || cell.size() == 12 || cell.size() == 14;
  clock_reading clock;
  return right_length && cell >= "1800" && take_date(cell, date_order::day_first) &&
         (cell.empty() || read_clock(cell, clock));
}

/// Where the first date stands in a name; empty if there is none.
std::string_view find_date(std::string_view name, std::chrono::sys_days& date) {
  constexpr std::size_t longest = 10;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool year =
        (name.substr(at, 2) == "19" || name.substr(at, 2) == "20") && (at == 0 || !is_digit(name[at - 1]));
    for (std::size_t length = longest; year && length >= 7; --length) {
      const std::string_view candidate = name.substr(at, length);
      std::string_view rest = candidate;
      const bool ends = at + length >= name.size() || !is_digit(name[at + length]);
      const auto found = take_date(rest, date_order::day_first);
      if (found && rest.empty() && ends && is_digit(candidate.at(3))) {
        date = *found;
        return candidate;
      }
    }
  }
  return {};
}

}  // namespace

std::optional<char> decimal_mark_of(cell_sample cells) {
  int lead_of_comma = 0;
  for (const std::string_view cell : cells) {
    if (const auto mark = proven_decimal_mark(cell)) lead_of_comma += *mark == ',' ? 1 : -1;
  }
  if (lead_of_comma == 0) return std::nullopt;
  return lead_of_comma > 0 ? ',' : '.';
}

std::optional<time_format> time_format_of(cell_sample cells, bool named_date) {
  std::vector<double> sizes;
  std::size_t packed_dates = 0;
  for (const std::string_view cell : cells) {
    double value = 0;
    if (!(read_number(cell, '.', value) || read_number(cell, ',', value)) || !std::isfinite(value)) continue;
    sizes.push_back(std::abs(value));
    packed_dates += std::size_t{is_packed_date(cell)};
  }
  if (2 * sizes.size() <= cells.size() || 10 * packed_dates >= 9 * sizes.size()) return time_format::text;
  const auto median = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, median);
  constexpr double year_1910 = 3654;
  constexpr double year_2100 = 73051;
  constexpr double year_1982 = 30000;
  constexpr double seconds_to_1973 = 1e8;
  const double least = std::ranges::min(sizes);
  if (named_date && least > year_1910 && *median < year_2100) return time_format::spreadsheet_days;
  const bool like_days = least > year_1982 && *median < year_2100;
  const bool like_years = least >= 1800 && std::ranges::max(sizes) < 2100 &&
                          std::ranges::any_of(sizes, [](double size) { return size != std::floor(size); });
  if (like_days || like_years || (named_date && *median < seconds_to_1973)) return std::nullopt;
  return epoch_format_for(*median);
}

date_evidence date_order_of(std::string_view cell) {
  std::string_view rest = cell;
  const auto day_first = take_date(rest, date_order::day_first);
  const auto month_first = take_date(cell, date_order::month_first);
  if (day_first.has_value() == month_first.has_value()) return {day_first != month_first, std::nullopt};
  return {false, day_first ? date_order::day_first : date_order::month_first};
}

std::optional<std::chrono::sys_days> date_in_name(const std::string& path) {
  constexpr std::size_t month_only = 7;
  std::chrono::sys_days date;
  const std::string name = std::filesystem::path(path).filename();
  return find_date(name, date).size() > month_only ? std::optional{date} : std::nullopt;
}

std::string symbol_from_name(const std::string& path, const std::string& pattern) {
  std::smatch found;
  if (!pattern.empty() && std::regex_search(path, found, std::regex(pattern)) && valid_symbol(found.str(1)))
    return found.str(1);
  static constexpr auto endings =
      std::to_array<std::string_view>({".gz", ".zst", ".xz", ".bz2", ".zip", ".csv", ".tsv", ".txt", ".dat", ".json",
                                       ".jsonl", ".ndjson", ".parquet", ".pq"});
  std::filesystem::path file = std::filesystem::path(path).filename();
  while (std::ranges::count(endings, lower_case(file.extension().string())) > 0) file = file.stem();
  std::string name = file;
  std::chrono::sys_days ignored;
  for (std::string_view date; !(date = find_date(name, ignored)).empty();) {
    const auto at = static_cast<std::size_t>(date.data() - name.data());
    const bool joined = at > 0 && !is_letter(name[at - 1]);
    name.erase(joined ? at - 1 : at, date.size() + std::size_t{joined || at == 0});
  }
  return path != standard_input && valid_symbol(name) ? name : "series";
}

}  // namespace tickfit
