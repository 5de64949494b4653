#include "adapters/input/input_reader.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/core/symbol_table.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace tickfit {

input_reader::input_reader(file_description description, const reader_context& context)
    : description_(std::move(description)), max_symbols_(context.symbols->max_symbols()),
      delay_(description_.keep_stamps ? duration::zero() : description_.delay) {
  if (description_.daily) daily_.emplace(description_.dates, description_.keep_stamps);
}

bool input_reader::read(std::vector<tick>& ticks) {
  while (description_.layout.newest_first ? read_backwards(ticks) : read_forwards(ticks)) {
    if (daily_) counts_.no_trades += daily_->apply(ticks);
    if (!ticks.empty()) return true;
  }
  return false;
}

bool input_reader::read_forwards(std::vector<tick>& ticks) {
  ticks.clear();
  for (bool more = true; more && ticks.size() < ticks_per_block;) more = decode_rows(ticks);
  if (delay_ != duration::zero()) {
    for (tick& each : ticks) each.time += delay_;
  }
  if (std::ranges::find(ticks, no_symbol, &tick::symbol) != ticks.end())
    throw data_error(fmt::format("{}: more than {} symbols ({}); raise --max-symbols, or pick some with --symbols",
                                 description_.path, with_commas(max_symbols_), description_.columns_in_words()));
  if (ticks.empty() && !any_tick_) {
    throw data_error(fmt::format("{}: no row gives a tick ({}){}{}", description_.path, description_.columns_in_words(),
                                 counts_.examples.empty() ? "" : "\n  ", fmt::join(counts_.examples, "\n  ")));
  }
  any_tick_ = true;
  return !ticks.empty();
}

void input_reader::reject(std::string_view row, std::uint64_t number, const char* fault) {
  if (row == description_.header_line || row.starts_with('#')) {
    --counts_.records;
  } else {
    counts_.reject([&] { return fmt::format("{}:{}", description_.path, number); }, fault, row);
  }
}

bool input_reader::read_backwards(std::vector<tick>& ticks) {
  if (!spool_) {
    spool_.emplace();
    while (read_forwards(ticks)) spooled_.push_back(spool_->write(ticks));
  }
  ticks.clear();
  if (spooled_.empty()) return false;
  spool_->read(spooled_.back(), ticks);
  spooled_.pop_back();
  std::ranges::reverse(ticks);
  return true;
}

}  // namespace tickfit
