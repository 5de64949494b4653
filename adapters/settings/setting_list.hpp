#pragma once
#include "tickfit/core/tick.hpp"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tickfit {

/// A value given for a key. Each reader throws a usage_error that names the origin, the value and the
/// nearest valid one.
struct setting {
  std::string key;
  std::string value;
  std::string origin;       ///< "--window", or "market.toml:3: window"
  std::string folder = {};  ///< of the file that it stands in
  bool listed = false;      ///< an item of a TOML list, in which a comma is text

  [[nodiscard]] bool is_flag() const noexcept { return origin.starts_with("--"); }

  [[noreturn]] void refuse(std::string_view why) const;

  /// A decimal number or a fraction such as 1/252, within [least, most].
  [[nodiscard]] double number(double least, double most) const;
  [[nodiscard]] std::uint64_t count(std::uint64_t least, std::uint64_t most) const;
  [[nodiscard]] duration length(duration least, duration most) const;
  [[nodiscard]] bool on() const;
  [[nodiscard]] std::chrono::sys_days date() const;
  /// A date, a date and time, or an epoch number; `zone` is that of one with no offset.
  [[nodiscard]] timestamp time(const std::string& zone) const;
  /// Such as 500MB or 16GiB.
  [[nodiscard]] std::uint64_t bytes(std::uint64_t least) const;
  [[nodiscard]] std::string zone_name() const;
  /// A relative path starts from `folder`.
  [[nodiscard]] std::string path() const;
  /// The value's place among `words`.
  [[nodiscard]] std::size_t choice(std::span<const std::string_view> words) const;
};

/// Settings as the user wrote them, in order.
class setting_list {
public:
  struct section;

  void add(setting one) { settings_.push_back(std::move(one)); }
  /// Adds "fit.option=value".
  void add_fit_option(std::string_view assignment, const std::string& origin);
  void add_section(section one);
  void erase(std::string_view key);

  /// These settings under `stronger`: each key that it has takes its values from there alone, unless
  /// they are flags here, which always win.
  [[nodiscard]] setting_list with(const setting_list& stronger) const;

  [[nodiscard]] std::span<const setting> values() const noexcept { return settings_; }
  /// The tables of one kind, such as "spreads", in the file's order.
  [[nodiscard]] std::vector<section> sections(std::string_view kind) const;

  /// The last value given; null if there is none.
  [[nodiscard]] const setting* find(std::string_view key) const;
  [[nodiscard]] std::vector<setting> all(std::string_view key) const;
  /// One setting for each item of each comma-separated value.
  [[nodiscard]] std::vector<setting> items(std::string_view key) const;

  [[nodiscard]] std::string text(std::string_view key, std::string_view otherwise = {}) const;
  [[nodiscard]] bool on(std::string_view key, bool otherwise = false) const;
  [[nodiscard]] double number(std::string_view key, double otherwise, double least, double most) const;
  [[nodiscard]] std::uint64_t count(std::string_view key, std::uint64_t otherwise, std::uint64_t least,
                                    std::uint64_t most) const;

  /// The enumerator at the value's place among `words`.
  template <class Enum>
  [[nodiscard]] std::optional<Enum> choice(std::string_view key, std::span<const std::string_view> words) const {
    const setting* const given = find(key);
    return given != nullptr ? std::optional{static_cast<Enum>(given->choice(words))} : std::nullopt;
  }

private:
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

/// Throws a usage_error unless `key` is one of `known`. `origin` is where it stands.
void require_known_key(std::string_view key, std::span<const std::string> known, std::string_view origin);

}  // namespace tickfit
