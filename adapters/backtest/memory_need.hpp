#pragma once
#include "tickfit/engine/settings.hpp"

namespace tickfit {

/// The heap that an engine with some settings takes. It is measured, by making a few series of each kind, so it follows
/// whatever the fits keep. What slow fits take as they solve is declared by them. A window of all samples counts as
/// empty.
class memory_need {
public:
  struct series_kind {
    std::string name;  ///< of a spread or group, or the pattern of a rule; empty for the defaults
    std::uint64_t bytes = 0;
    bool is_single = false;  ///< there is one such series at most
  };

  /// Throws std::invalid_argument if a setting is impossible.
  explicit memory_need(engine_settings settings);

  /// The defaults, then each rule, then each spread or group.
  [[nodiscard]] std::span<const series_kind> kinds() const noexcept { return kinds_; }
  /// Of the tables that series share, and of making one.
  [[nodiscard]] std::uint64_t shared() const noexcept { return shared_; }
  /// Of those tables, of the spreads and groups, and of the series that these symbols get.
  [[nodiscard]] std::uint64_t with(std::span<const std::string> symbols) const;
  /// The same, and of each other symbol that the settings name.
  [[nodiscard]] std::uint64_t with_named_and(std::span<const std::string> symbols) const;
  /// The most that one symbol takes which the settings choose but do not name; 0 if there can be none.
  [[nodiscard]] std::uint64_t of_unnamed() const noexcept;
  /// The symbols that the settings choose by name, or have a rule for.
  [[nodiscard]] const std::vector<std::string>& named() const noexcept { return named_; }

private:
  engine_settings settings_;
  symbol_choice choice_;
  std::vector<series_kind> kinds_;
  std::vector<std::string> named_;
  std::uint64_t shared_ = 0;
};

/// How much series may take in this process, where those that exist have `in_use`. It is three quarters of what the
/// machine, the cgroup and the process's limits leave, so that queues, results and pages have the rest.
[[nodiscard]] std::uint64_t memory_for_series(std::uint64_t in_use = 0);

/// Such as "1.5 GiB".
[[nodiscard]] std::string format_bytes(std::uint64_t bytes);

}  // namespace tickfit
