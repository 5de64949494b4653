#pragma once
#include "tickfit/fits/fit.hpp"

#include <map>
#include <string>
#include <vector>

namespace tickfit {

/// The latest estimate of each fit and series, as tables for a person to read.
class estimate_table {
public:
  /// Takes an estimate's JSON. False if it is not one, or is of a fit that this build does not know.
  bool update(std::string_view payload);

  /// These series, and no others, are shown as stale in place of their state.
  void set_stale(std::vector<std::string> series) { stale_ = std::move(series); }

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
    std::string legs;
    std::vector<std::pair<std::string, quantity>> parameters;
  };
  using entries = std::map<std::string, entry>;  // by series

  [[nodiscard]] std::string render(bool with_intervals, std::size_t max_series) const;
  using grid = std::vector<std::vector<std::string>>;

  /// A column for each headline parameter, or a row for each parameter.
  [[nodiscard]] static grid wide_rows(const fit_declaration& fit, const entries& series, bool with_intervals);
  [[nodiscard]] static grid long_rows(const entries& series);
  [[nodiscard]] std::string render_fit(std::string_view fit, const entries& series, bool with_intervals,
                                       std::size_t max_series) const;

  std::map<std::string, entries, std::less<>> fits_;
  std::vector<std::string> stale_;
};

}  // namespace tickfit
