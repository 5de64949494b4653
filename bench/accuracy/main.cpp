// Monte Carlo experiments through the real engine. Usage: tickfit_accuracy DOCS_FOLDER [ONLY_SECTION]
#include "bench/accuracy/page.hpp"

#include <iostream>

int main(int argc, char** argv) try {
  using namespace tickfit::study;
  if (argc != 2 && argc != 3) throw std::invalid_argument("give the folder to write accuracy.md in");
  page out(argv[1]);
  out.text("`scripts/accuracy` writes this page. Every path is seeded, starts from its stationary law, and is streamed "
           "tick by tick\n"
           "through the engine. *Coverage* is that of the 95% intervals; its Monte Carlo error is 1 to 1.5 points. "
           "*Runs* counts the\n"
           "paths that gave the parameter.");
  const std::initializer_list<std::pair<std::string_view, void (*)(page&)>> sections{
      {"ou", study_ou},
      {"markets", study_markets},
      {"bars", study_bars},
      {"pairs", study_pairs},
      {"models", study_models},
      {"invariant", study_invariant},
      {"second-order", study_second_order},
      {"fractional", study_fractional},
      {"friction", study_friction},
      {"drift", study_drift},
      {"drift-inputs", study_drift_inputs},
      {"drift-likelihood", study_drift_likelihood},
      {"memory", study_memory},
      {"alerts", study_alerts},
  };
  for (const auto& [name, study] : sections) {
    if (argc == 2 || name == argv[2]) study(out);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "tickfit_accuracy: " << error.what() << '\n';
  return 1;
}
