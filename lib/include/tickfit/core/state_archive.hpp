#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace tickfit {

/// Saves the state of an object as bytes, or loads it into one that was made with the same options, which then goes on
/// exactly as the first would have. One member function serves both ways, and lists all that changes after
/// construction:
///
///     void exchange_state(state_archive& archive) { archive(total_, blocks_, pivot_); }
///
/// It takes such objects, containers, optionals and owning pointers of them, and plain data with no pointer inside.
/// So a trivially copyable class needs that function only if it holds a pointer.
/// The bytes are those in memory, so only the build that saved them may load them. Saving changes nothing.
class state_archive {
public:
  /// Appends to `bytes`, which must outlive it.
  [[nodiscard]] static state_archive saving_to(std::string& bytes) noexcept { return {&bytes, {}}; }
  [[nodiscard]] static state_archive loading_from(std::string_view bytes) noexcept { return {nullptr, bytes}; }

  [[nodiscard]] bool loading() const noexcept { return saved_ == nullptr; }

  /// Loading throws std::runtime_error if the bytes do not fit the members, which are then of no use.
  template <class... Members> void operator()(Members&... members) { (exchange(members), ...); }

  /// For an array whose size the options decide.
  template <class Value> void fixed(std::span<Value> values) {
    expect(values.size());
    exchange_each(values);
  }

  /// For a size that the options decide: loading throws if another was saved.
  void expect(std::size_t size) {
    std::size_t saved = size;
    copy(&saved, sizeof saved);
    require(saved == size);
  }

private:
  template <class Value>
  static constexpr bool exchanges_itself = requires(Value& value, state_archive& self) { value.exchange_state(self); };
  template <class Value>
  static constexpr bool is_plain = std::is_trivially_copyable_v<Value> && !exchanges_itself<Value> &&
                                   !std::is_pointer_v<Value> && !std::ranges::view<Value>;

  state_archive(std::string* saved, std::string_view unread) noexcept : saved_(saved), unread_(unread) {}

  static void require(bool fits) {
    if (!fits) throw std::runtime_error("the saved state does not fit these settings");
  }

  void copy(void* data, std::size_t size) {
    if (size == 0) return;
    if (saved_ != nullptr) {
      saved_->append(static_cast<const char*>(data), size);
      return;
    }
    require(size <= unread_.size());
    unread_.remove_prefix(unread_.copy(static_cast<char*>(data), size));
  }

  /// Saves a count, or returns the one that was saved.
  [[nodiscard]] std::size_t count(std::size_t present) {
    copy(&present, sizeof present);
    require(!loading() || present <= unread_.size() + 1);
    return present;
  }

  template <class Value> void exchange_each(std::span<Value> values) {
    if constexpr (is_plain<Value>) {
      copy(values.data(), values.size_bytes());
    } else {
      for (Value& each : values) exchange(each);
    }
  }

  template <class Value> void exchange(Value& value) {
    if constexpr (exchanges_itself<Value>) {
      value.exchange_state(*this);
    } else if constexpr (is_plain<Value>) {
      copy(&value, sizeof value);
    } else if constexpr (requires { typename Value::mapped_type; }) {
      exchange_map(value);
    } else {
      exchange_sequence(value);
    }
  }

  template <class Value, std::size_t Size> void exchange(std::array<Value, Size>& values) {
    exchange_each(std::span<Value>{values});
  }

  template <class First, class Second> void exchange(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }

  template <class Value> void exchange(std::unique_ptr<Value>& owner) {
    expect(owner ? 1 : 0);
    if (owner) exchange(*owner);
  }

  template <class Value> void exchange(std::optional<Value>& maybe) {
    const bool present = count(maybe ? 1 : 0) != 0;
    if (!present) maybe.reset();
    if constexpr (std::is_default_constructible_v<Value>) {
      if (present && !maybe) maybe.emplace();
    }
    require(present == maybe.has_value());
    if (maybe) exchange(*maybe);
  }

  template <class Sequence> void exchange_sequence(Sequence& values) {
    using value_type = Sequence::value_type;
    const std::size_t size = count(values.size());
    if constexpr (std::is_default_constructible_v<value_type>) values.resize(size);
    require(size == values.size());
    if constexpr (std::ranges::contiguous_range<Sequence>) {
      exchange_each(std::span<value_type>{values});
    } else {
      for (value_type& each : values) exchange(each);
    }
  }

  template <class Map> void exchange_map(Map& map) {
    const std::size_t size = count(map.size());
    if (!loading()) {
      for (auto& [key, value] : map) {
        typename Map::key_type copy_of_key = key;
        (*this)(copy_of_key, value);
      }
      return;
    }
    map.clear();
    for (std::size_t i = 0; i < size; ++i) {
      typename Map::key_type key{};
      exchange(key);
      exchange(map[key]);
    }
  }

  std::string* saved_;
  std::string_view unread_;
};

}  // namespace tickfit
