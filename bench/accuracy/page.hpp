#pragma once
#include "bench/accuracy/experiment.hpp"

#include <array>
#include <filesystem>
#include <fstream>
#include <utility>

namespace tickfit::study {

struct line {
  std::string label;
  std::vector<double> x = {};
  std::vector<double> y = {};
};

struct plot {
  std::string title;
  std::string x_label;
  std::string y_label;
  bool logarithmic = false;  ///< on both axes
  std::vector<line> lines = {};
};

[[nodiscard]] std::string as_svg(const plot& figure);

/// Writes accuracy.md in a folder, with its plots in the subfolder accuracy.
class page {
public:
  explicit page(const std::filesystem::path& folder);

  void text(std::string_view paragraph);
  void header(const std::vector<std::string>& cells);
  void row(const std::vector<std::string>& cells);
  void figure(const std::string& name, const plot& figure);

  /// A table of tickfit's figures for some parameters, beside the classical estimator's.
  void comparison_header(const std::string& classical);
  void comparison_row(const std::string& setting, const std::string& name, const tally& ours, const tally& classical);

private:
  std::filesystem::path folder_;
  std::ofstream out_;
};

[[nodiscard]] std::string digits(double value);
[[nodiscard]] std::string percent(double share);

// Each adds a section.
void study_ou(page& out);
void study_markets(page& out);
void study_bars(page& out);
void study_pairs(page& out);
void study_models(page& out);
void study_invariant(page& out);
void study_second_order(page& out);
void study_fractional(page& out);
void study_friction(page& out);
void study_drift(page& out);
void study_drift_inputs(page& out);
void study_drift_likelihood(page& out);
void study_memory(page& out);
void study_alerts(page& out);

}  // namespace tickfit::study
