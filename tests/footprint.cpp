// Prints the heap that each fit needs, as the table in docs/library.md. Given that page, it fails unless the
// page's figures hold. A fit that the page does not list is only printed.
#include "tests/support/drifts.hpp"
#include "tickfit/engine/settings.hpp"
#include "tickfit/simulate/paths.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <new>
#include <sstream>

namespace {

constexpr std::size_t header_bytes = alignof(std::max_align_t);  // holds a block's size
std::size_t live_bytes = 0;
std::size_t peak_bytes = 0;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  auto* const block = static_cast<char*>(std::malloc(header_bytes + size));
  if (block == nullptr) throw std::bad_alloc();
  std::memcpy(block, &size, sizeof size);
  peak_bytes = std::max(peak_bytes, live_bytes += size);
  return block + header_bytes;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  if (memory == nullptr) return;
  char* const block = static_cast<char*>(memory) - header_bytes;
  std::size_t size = 0;
  std::memcpy(&size, block, sizeof size);
  live_bytes -= size;
  std::free(block);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
  operator delete(memory);
}

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(size);
}

namespace tickfit::testing {
namespace {

constexpr std::array<std::size_t, 3> windows{1000, 3600, 100'000};
constexpr std::size_t kibibyte = 1024;

std::unique_ptr<drift_function> linear_drift(std::string_view /*formula*/, std::span<const std::string> /*names*/) {
  return std::make_unique<plain_drift>(
      1, [](const drift_point& x, const drift_point& theta) { return drift_point{-theta[0] * x[0], 0}; });
}

/// The most that a ring, and the fit if there is one, hold while they are made, filled and solved.
std::size_t kibibytes_of(const fit_declaration* declared, std::size_t window) {
  series_settings settings;
  settings.options = {
      {"drift.formula", "-theta*x"}, {"drift.bounds", "theta=0.05..1"}, {"drift.hurst", "0.5"}, {"drift.sigma", "1"}};
  settings.compile_formula = linear_drift;
  const std::size_t dimension = declared != nullptr ? declared->min_dimension : 1;
  const fit_context context = settings.context(window, dimension);
  std::vector<parameter> parameters(declared != nullptr ? declared->parameters(context).size() : 0);
  std::array paths{ou_path({0.2, 0, 1}, 1, 1), ou_path({0.2, 0, 1}, 1, 2)};

  const std::size_t before = peak_bytes = live_bytes;
  sample_ring ring(window, dimension);
  if (declared != nullptr) {
    const std::unique_ptr<fit> made = declared->make(context);
    for (std::size_t i = 0; i < window; ++i) {
      const std::array sample{paths[0].next(), paths[1].next()};
      ring.push(std::span{sample}.first(dimension));
    }
    made->rebuild(ring);
    static_cast<void>(made->solve(ring, parameters));
  }
  return (peak_bytes - before + kibibyte - 1) / kibibyte;
}

/// A stated figure holds if it is enough, and at most a tenth too much.
bool print_row(const fit_declaration* declared, const std::string& page) {
  const std::string label = declared != nullptr ? "| `" + std::string(declared->name) + "` |" : "| the ring alone |";
  const std::size_t at = page.find(label);
  std::istringstream stated_row(at == std::string::npos ? "" : page.substr(at + label.size()));
  bool holds = declared != nullptr || at != std::string::npos;  // the ring's row shows that the table was found
  std::cout << label;
  for (const std::size_t window : windows) {
    const std::size_t measured = kibibytes_of(declared, window);
    std::size_t stated = 0;
    char bar = 0;
    stated_row >> stated >> bar;
    if (at != std::string::npos && (stated < measured || stated > measured + measured / 10 + 1)) holds = false;
    std::cout << ' ' << measured << " |";
  }
  std::cout << (holds || page.empty() ? "\n" : "  <- the page differs\n");
  return holds;
}

}  // namespace
}  // namespace tickfit::testing

int main(int argc, char** argv) {
  std::ostringstream page;
  if (argc > 1) page << std::ifstream(argv[1]).rdbuf();
  std::cout << "| KiB |";
  for (const std::size_t window : tickfit::testing::windows) std::cout << " window " << window << " |";
  std::cout << "\n|---|---|---|---|\n";
  bool holds = tickfit::testing::print_row(nullptr, page.str());
  for (const tickfit::fit_declaration& each : tickfit::all_fits())
    holds &= tickfit::testing::print_row(&each, page.str());
  return holds || argc == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
