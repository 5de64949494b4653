#pragma once
#include "adapters/settings/descriptor.hpp"

#include <memory>

namespace tickfit {

/// Settings as the user wrote them, in order. They are asked for by their descriptors, which `keys()` has.
class setting_list {
public:
  struct section;

  void add(setting one) { settings_.push_back(std::move(one)); }
  /// Adds a value as the key's flag would. Messages call it `origin`, or else by that flag.
  void add_flag(const key_spec& key, const std::string& value, const std::string& origin = {});
  /// Adds "fit.option=value".
  void add_fit_option(const setting& assignment);
  void add_section(section one);
  void erase(const key_spec& key);
  void set_file(std::string path) { file_ = std::move(path); }

  /// The config that the weakest of them were read from; empty if there is none.
  [[nodiscard]] const std::string& file() const noexcept { return file_; }

  /// These settings under `stronger`: each key that it has takes its values from there alone, unless
  /// they are flags here, which always win.
  [[nodiscard]] setting_list with(const setting_list& stronger) const;

  [[nodiscard]] std::span<const setting> values() const noexcept { return settings_; }
  /// In the file's order.
  [[nodiscard]] std::vector<section> sections(const table_kind& kind) const;

  /// The last value given; null if there is none.
  [[nodiscard]] const setting* find(const key_spec& key) const { return find_named(key.name); }
  [[nodiscard]] bool has(const key_spec& key) const { return find(key) != nullptr; }
  [[nodiscard]] std::vector<setting> all(const key_spec& key) const;
  /// One setting for each item of each comma-separated value.
  [[nodiscard]] std::vector<setting> items(const key_spec& key) const;
  /// The last value given, or else the default, unread.
  [[nodiscard]] setting value(const key_spec& key) const;

  /// The value, checked; or else the default, which is `Value{}` if the descriptor has none.
  template <class Value> [[nodiscard]] Value get(const typed_key<Value>& key) const {
    return has(key) || !key.usual.empty() ? key.read(value(key)) : Value{};
  }
  /// For a default that depends on something else.
  template <class Value>
  [[nodiscard]] Value get(const typed_key<Value>& key, const std::type_identity_t<Value>& otherwise) const {
    return has(key) ? get(key) : otherwise;
  }
  /// The enumerator at the value's index among the key's words.
  template <class Enum> [[nodiscard]] std::optional<Enum> choice(const choice_key& key) const {
    return has(key) ? std::optional{static_cast<Enum>(get(key))} : std::nullopt;
  }

private:
  [[nodiscard]] const setting* find_named(std::string_view name) const;

  std::string file_;
  std::vector<setting> settings_;
  std::vector<std::shared_ptr<const section>> sections_;
};

/// A table of a config file that has settings of its own.
struct setting_list::section {
  std::string kind;
  std::string name;
  std::string origin;
  setting_list settings;
};

}  // namespace tickfit
