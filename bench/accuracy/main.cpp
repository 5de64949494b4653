// Monte Carlo experiments through the real engine. Usage: tickfit_accuracy DOCS_FOLDER
#include "bench/accuracy/page.hpp"

#include <iostream>

int main(int argc, char** argv) try {
  using namespace tickfit::study;
  if (argc != 2) throw std::invalid_argument("give the folder to write accuracy.md in");
  page out(argv[1]);
  out.text("`scripts/accuracy` writes this page. Every path is seeded, starts from its stationary law, and is streamed "
           "tick by tick\n"
           "through the engine. *Coverage* is that of the 95% intervals; its Monte Carlo error is 1 to 1.5 points. "
           "*Runs* counts the\n"
           "paths that gave the parameter.");
  study_ou(out);
  study_models(out);
  study_invariant(out);
  study_second_order(out);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "tickfit_accuracy: " << error.what() << '\n';
  return 1;
}
