#include "daemon/live/memory_plan.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace tickfit {

memory_plan::memory_plan(const engine_settings& settings, std::span<const std::string> symbols, std::uint64_t in_use)
    : need_(settings), room_(memory_for_series(in_use)), max_symbols_(settings.max_symbols),
      most_symbols_(max_symbols_) {
  const std::uint64_t certain = need_.with_named_and(symbols);
  const std::uint64_t least = certain + (symbols.empty() ? need_.of_unnamed() : 0);
  if (least > room_) {
    throw usage_error(fmt::format("the series need {} of memory, and have {}; use a shorter window or fewer of them",
                                  format_bytes(least), format_bytes(room_)));
  }
  if (need_.of_unnamed() == 0) return;
  // Unnamed symbols may come first and take every place, so the named ones add none. Legs never lose theirs.
  const symbol_choice choice = settings.chosen_symbols();
  const auto is_kept = [&](const std::string& symbol) {
    return choice.has_series(symbol) && !std::ranges::binary_search(choice.legs, symbol);
  };
  const auto kept = static_cast<std::size_t>(std::ranges::count_if(symbols, is_kept));
  const std::size_t more = (room_ - certain) / need_.of_unnamed();
  const auto has_no_series = [&](const std::string& leg) { return !choice.has_series(leg); };
  const auto bare_legs = static_cast<std::size_t>(std::ranges::count_if(choice.legs, has_no_series));
  most_symbols_ = std::min(max_symbols_, std::max<std::size_t>(1, kept + more + bare_legs));
}

std::vector<std::string> memory_plan::in_words() const {
  std::vector<std::string> lines;
  lines.reserve(need_.kinds().size() + 2);
  for (const memory_need::series_kind& each : need_.kinds()) {
    const std::string whose = each.name.empty() ? "each symbol"
                              : each.is_single  ? printable(each.name)
                                                : "each of " + printable(each.name);
    lines.push_back(fmt::format("memory for {}: {}", whose, format_bytes(each.bytes)));
  }
  if (need_.shared() > 0) lines.push_back("memory for tables, however many series: " + format_bytes(need_.shared()));
  const std::size_t named = std::min(need_.named().size(), max_symbols_);
  const std::size_t unnamed = need_.of_unnamed() > 0 ? max_symbols_ - named : 0;
  lines.push_back(
      fmt::format("memory for all, with {}: {}, of the {} that series may have", counted(named + unnamed, "symbol"),
                  format_bytes(need_.with(need_.named()) + unnamed * need_.of_unnamed()), format_bytes(room_)));
  return lines;
}

std::optional<std::string> memory_plan::warning() const {
  if (most_symbols_ == max_symbols_) return std::nullopt;
  return fmt::format("memory holds {} of the {} that --max-symbols allows; any more will be refused",
                     with_commas(most_symbols_), counted(max_symbols_, "symbol"));
}

}  // namespace tickfit
