#pragma once
#include "tickfit/core/tick.hpp"

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace tickfit {

/// Which symbols are used.
struct symbol_choice {
  std::vector<std::string> patterns{"*"};  ///< those that get a series of their own
  std::vector<std::string> legs;           ///< those that other series need, sorted
  bool has_benchmark = false;              ///< one of those is needed by any symbol, at that symbol's own times

  [[nodiscard]] bool has_series(std::string_view symbol) const noexcept;
  [[nodiscard]] bool uses(std::string_view symbol) const noexcept;
};

/// Numbers symbols in order of first appearance.
class symbol_table {
public:
  explicit symbol_table(std::size_t max_symbols = SIZE_MAX, symbol_choice choice = {})
      : max_symbols_(max_symbols), choice_(std::move(choice)), slots_(initial_slots) {}

  /// `no_symbol` if the name is empty, or is new and the table is full; `unwanted_symbol` if it is not chosen, in
  /// which case it takes no room.
  [[nodiscard]] symbol_id intern(std::string_view name) {
    const symbol_id known = find(name);
    return known != no_symbol ? known : add(name);
  }

  /// `no_symbol` if the name has no number yet.
  [[nodiscard]] symbol_id find(std::string_view name) const noexcept {
    const std::uint64_t key = key_of(name);
    for (std::size_t at = home(key);; at = (at + 1) & (slots_.size() - 1)) {
      const slot& probed = slots_[at];
      if (probed.id == no_symbol) return no_symbol;
      if (probed.key == key && probed.size == name.size() && (name.size() <= sizeof key || names_[probed.id] == name)) {
        return probed.id;
      }
    }
  }

  /// Frees the number for another name; until then its name is empty.
  void erase(symbol_id id);
  /// Erases the names that are no longer chosen. The limit holds for those that are new from now on.
  void choose(symbol_choice choice, std::size_t max_symbols);

  [[nodiscard]] const symbol_choice& choice() const noexcept { return choice_; }
  [[nodiscard]] std::size_t max_symbols() const noexcept { return max_symbols_; }
  [[nodiscard]] const std::vector<std::string>& names() const noexcept { return names_; }

private:
  struct slot {
    std::uint64_t key = 0;
    std::uint32_t size = 0;
    symbol_id id = no_symbol;
  };

  static constexpr std::size_t initial_slots = 256;

  /// A name of up to 8 bytes is its own key, given its size, so looking it up compares no text.
  static std::uint64_t key_of(std::string_view name) noexcept {
    const std::size_t size = name.size();
    if (size > sizeof(std::uint64_t)) return std::hash<std::string_view>{}(name);
    if (size >= sizeof(std::uint32_t)) {
      std::uint32_t front = 0;
      std::uint32_t back = 0;
      std::memcpy(&front, name.data(), sizeof front);
      std::memcpy(&back, &name[size - sizeof back], sizeof back);
      return (std::uint64_t{front} << 32U) | back;
    }
    const auto byte = [name](std::size_t at) { return std::uint64_t{static_cast<unsigned char>(name[at])}; };
    return size == 0 ? 0 : (byte(0) << 16U) | (byte(size / 2) << 8U) | byte(size - 1);
  }

  [[nodiscard]] std::size_t home(std::uint64_t key) const noexcept {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    return (((key ^ (key >> 29U)) * golden) >> 36U) & (slots_.size() - 1);
  }

  symbol_id add(std::string_view name);
  void place(symbol_id id) noexcept;

  std::size_t max_symbols_;
  symbol_choice choice_;
  std::vector<std::string> names_;
  std::vector<symbol_id> free_ids_;
  std::vector<slot> slots_;  // open addressing, at most an eighth full
};

}  // namespace tickfit
