#pragma once
#include "adapters/text/json_writer.hpp"
#include "tickfit/engine/alert.hpp"
#include "tickfit/engine/estimate.hpp"

#include <vector>

namespace tickfit {

/// The alert as on the bus, and its "session" if it has one. `solve` is any of its series', or null.
void write_shown_alert(json_writer& json, const alert& change, const solve_result* solve);

/// The starts and ends of one series' alerts, in 24 bytes each. Past its limit the oldest of the most frequent alert
/// go, so that one that flaps hides no other.
class alert_history {
public:
  void add(const alert& change, std::size_t most);
  void shrink(std::size_t most);

  // The alerts that these give are valid until the next change, and for as long as the series' name.
  /// If that only tells again of an alert that is on, as after a restart: how it began.
  [[nodiscard]] std::optional<alert> start_repeated_by(const alert& change) const;
  /// Oldest first.
  [[nodiscard]] std::vector<alert> all(std::string_view series) const;

  /// Writes the members "alerts", newest first, and "alerts_left_out".
  void write(json_writer& json, const solve_result& solve) const;

  void pack(std::string& out) const;
  [[nodiscard]] static alert_history unpack(std::string_view& bytes);

private:
  /// What many changes have in common.
  struct source {
    alert_kind kind;
    alert_rule rule;
    std::string symbol;
    std::uint64_t left_out = 0;
    timestamp last_left_out = {};

    [[nodiscard]] std::string_view name() const noexcept;
  };
  struct entry {
    timestamp time;
    double value;  // NaN for none
    std::int32_t date;
    std::uint8_t source;
    alert_reason reason;
    bool on;
    bool restored;
  };

  [[nodiscard]] std::uint8_t source_of(const alert& change);
  [[nodiscard]] alert read(const entry& kept, std::string_view series) const;

  std::vector<source> sources_;
  std::vector<entry> entries_;
};

}  // namespace tickfit
