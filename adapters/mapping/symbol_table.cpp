#include "adapters/mapping/symbol_table.hpp"

#include "adapters/text/strings.hpp"

namespace tickfit {

bool valid_symbol(std::string_view name) noexcept {
  return !name.empty() && name.size() <= max_symbol_bytes && valid_utf8(name);
}

symbol_id symbol_table::add(std::string_view name) {
  constexpr std::size_t slots_per_name = 8;
  if (!valid_symbol(name)) return no_symbol;
  if (!choice_.uses(name)) return unwanted_symbol;
  if (names_.size() >= max_symbols_) return no_symbol;
  const auto id = static_cast<symbol_id>(names_.size());
  names_.emplace_back(name);
  if (names_.size() * slots_per_name > slots_.size()) {
    slots_.assign(2 * slots_.size(), {});
    for (symbol_id earlier = 0; earlier < id; ++earlier) place(earlier);
  }
  place(id);
  return id;
}

void symbol_table::place(symbol_id id) noexcept {
  const std::uint64_t key = key_of(names_[id]);
  std::size_t at = home(key);
  while (slots_[at].id != no_symbol) at = (at + 1) & (slots_.size() - 1);
  slots_[at] = {key, static_cast<std::uint32_t>(names_[id].size()), id};
}

}  // namespace tickfit
