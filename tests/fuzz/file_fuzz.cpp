// Any bytes, as a file under any layout, give usable ticks or a refusal.
#include "adapters/input/input_config.hpp"
#include "adapters/input/symbol_summary.hpp"
#include "adapters/text/errors.hpp"
#include "tests/fuzz/fuzzing.hpp"

#include <sys/mman.h>
#include <unistd.h>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tickfit;
  using namespace fuzzing;
  static const int file = memfd_create("input", 0);
  static const auto inputs = [] {
    std::vector<std::vector<file_input>> all;
    for (setting_list& given : with_each_layout()) {
      given.add({"date", "2024-11-03", "date"});
      given.add({"zone", "America/New_York", "zone"});
      given.add({"name_pattern", "(fd)", "name_pattern"});
      all.push_back(resolve_files(given, std::array{"/proc/self/fd/" + std::to_string(file)}));
    }
    return all;
  }();
  if (size == 0) return 0;
  require(ftruncate(file, 0) == 0 && pwrite(file, data + 1, size - 1, 0) >= 0);
  try {
    file_set files(inputs[chosen(as_text(data, size).front(), inputs.size())], 100);
    static_cast<void>(files.files().front()->description().columns_in_words());
    split_search splits(files, {});
    for (const symbol_summary& held : summarise(files, splits))
      require(usable(held.lowest) && usable(held.highest) && held.first.time <= held.last.time);
  } catch (const data_error&) {
    return 0;
  } catch (const usage_error&) {
    return 0;
  }
  return 0;
}
