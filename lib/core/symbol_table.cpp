#include "tickfit/core/symbol_table.hpp"

#include "tickfit/core/glob.hpp"

#include <algorithm>
#include <utility>

namespace tickfit {

bool symbol_choice::has_series(std::string_view symbol) const noexcept {
  return std::ranges::any_of(patterns, [symbol](const std::string& pattern) { return glob_matches(pattern, symbol); });
}

bool symbol_choice::uses(std::string_view symbol) const noexcept {
  return has_series(symbol) || std::ranges::count(legs, symbol) > 0;
}

void symbol_table::choose(symbol_choice choice, std::size_t max_symbols) {
  choice_ = std::move(choice);
  max_symbols_ = max_symbols;
  for (symbol_id id = 0; id < names_.size(); ++id) {
    if (!names_[id].empty() && !choice_.uses(names_[id])) erase(id);
  }
}

symbol_id symbol_table::add(std::string_view name) {
  constexpr std::size_t slots_per_name = 8;
  if (name.empty()) return no_symbol;
  if (!choice_.uses(name)) return unwanted_symbol;
  if (names_.size() - free_ids_.size() >= max_symbols_) return no_symbol;
  auto id = static_cast<symbol_id>(names_.size());
  if (free_ids_.empty()) {
    names_.emplace_back(name);
  } else {
    id = free_ids_.back();
    free_ids_.pop_back();
    names_[id] = name;
  }
  if (names_.size() * slots_per_name > slots_.size()) {
    slots_.assign(2 * slots_.size(), {});
    for (symbol_id earlier = 0; earlier < id; ++earlier) place(earlier);
  }
  place(id);
  return id;
}

void symbol_table::erase(symbol_id id) {
  const auto after = [this](std::size_t at) { return (at + 1) & (slots_.size() - 1); };
  std::size_t at = home(key_of(names_[id]));
  while (slots_[at].id != id) at = after(at);
  slots_[at] = {};
  // Those that probed past it find their places again.
  for (at = after(at); slots_[at].id != no_symbol; at = after(at)) place(std::exchange(slots_[at], {}).id);
  names_[id].clear();
  free_ids_.push_back(id);
}

void symbol_table::place(symbol_id id) noexcept {
  const std::uint64_t key = key_of(names_[id]);
  std::size_t at = home(key);
  while (slots_[at].id != no_symbol) at = (at + 1) & (slots_.size() - 1);
  slots_[at] = {key, static_cast<std::uint32_t>(names_[id].size()), id};
}

}  // namespace tickfit
