#pragma once

#include "adapters/output/estimate_table.hpp"

/// What the detailed and the ranked tables of estimates share.
namespace tickfit {

using text_rows = std::vector<std::vector<std::string>>;

/// One fit's estimate of a series, or none.
struct listed_estimate {
  const solve_result* solve = nullptr;
  const estimate* fitted = nullptr;

  explicit operator bool() const noexcept { return fitted != nullptr; }
  [[nodiscard]] parameter operator[](std::string_view name) const { return *this ? (*fitted)[name] : std::nullopt; }
};

/// All that a table knows of a series.
struct listed_series {
  std::string name;                        ///< printable
  std::vector<listed_estimate> estimates;  ///< in the order of `all_fits()`
  bool stale = false;
  const mark* marked = nullptr;  ///< if it is no older than the estimates

  /// The first estimate whose fit has the role.
  [[nodiscard]] listed_estimate in_role(role wanted) const;
  [[nodiscard]] listed_estimate of_fit(const fit_declaration& fit) const;
  /// "STALE", or else the estimate's verdict, or else its status.
  [[nodiscard]] std::string state(const estimate& fitted) const;
};

struct quantity_text {
  std::string value;     ///< "-" if there is none
  std::string interval;  ///< "±0.3" if it is about even, else "12..19"; empty if there is none
};

/// A parameter to the digits that its error leaves meaningful. Returns are in percent.
[[nodiscard]] quantity_text parameter_text(const listed_estimate& from, std::string_view name);

/// "as of 2026-01-05 16:00:00 UTC", or of a date.
[[nodiscard]] std::string as_of_text(timestamp moment);

}  // namespace tickfit
