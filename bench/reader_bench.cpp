// Reads each file that bench/peers/readers.py has put in $TICKFIT_BENCH_FILES, from opening it to ticks.
#include "adapters/input/input_config.hpp"

#include <benchmark/benchmark.h>
#include <cstdlib>
#include <filesystem>

namespace tickfit {
namespace {

void read_file(benchmark::State& state, const std::filesystem::path& path) {
  setting_list given;
  if (!path.has_extension()) given.add({"layout", path.filename(), "layout"});
  const std::vector<file_input> inputs = resolve_files(given, std::array{path.string()});
  for ([[maybe_unused]] const auto round : state) {
    file_set files(inputs, default_max_symbols);
    std::uint64_t ticks = 0;
    for (std::vector<tick> block; files.read(block);) ticks += block.size();
    if (ticks != files.counts().records) state.SkipWithError("some records gave no tick");
  }
}

[[maybe_unused]] const bool readers_registered = [] {
  const char* const folder = std::getenv("TICKFIT_BENCH_FILES");  // NOLINT(concurrency-mt-unsafe): before main
  if (folder == nullptr) return false;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    benchmark::RegisterBenchmark(("read/" + entry.path().filename().string()).c_str(), read_file, entry.path());
  }
  return true;
}();

}  // namespace
}  // namespace tickfit
