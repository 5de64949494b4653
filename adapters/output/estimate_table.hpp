#pragma once
#include "tickfit/outcome.hpp"

#include <map>
#include <string>
#include <vector>

namespace tickfit {

/// The latest estimate of each fit and series, as tables for a person to read.
class estimate_table {
public:
  /// Takes an estimate's JSON. False if it is not one, or is of a fit that this build does not know.
  bool update(std::string_view payload);

  /// If the tables would take more than `max_lines`, intervals are left out, and then series.
  [[nodiscard]] std::string render(std::size_t max_lines = SIZE_MAX) const;

private:
  struct entry {
    std::string state;  // the verdict, or else the status
    std::string unit;
    std::string as_of;
    std::uint64_t n = 0;
    std::vector<std::string> flags;
    std::string hedge;  // in words
    std::map<std::string, quantity, std::less<>> parameters;
  };
  using entries = std::map<std::string, entry>;  // by series

  [[nodiscard]] std::string render(bool with_intervals, std::size_t max_series) const;
  [[nodiscard]] static std::string render_fit(std::string_view fit, const entries& series, bool with_intervals,
                                              std::size_t max_series);

  std::map<std::string, entries, std::less<>> fits_;
};

}  // namespace tickfit
