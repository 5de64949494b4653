#include "adapters/backtest/output_guard.hpp"

#include "adapters/output/output_file.hpp"
#include "adapters/settings/keys.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>

namespace tickfit {
namespace {

namespace fs = std::filesystem;

struct guarded_file {
  fs::path path;
  std::string role;
};

/// Devices and pipes lose nothing by being shared.
bool same_stored_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  if (fs::exists(a, absent)) return fs::is_regular_file(a, absent) && fs::equivalent(a, b, absent);
  return !fs::exists(b, absent) && output_target(a) == output_target(b);
}

std::vector<guarded_file> files_read(std::span<const file_input> inputs, const setting_list& given) {
  std::vector<guarded_file> files;
  for (const file_input& input : inputs) {
    if (input.frame == nullptr) files.push_back({input.path == standard_input ? "/dev/stdin" : input.path, "an input"});
  }
  for (const setting& actions : given.all(keys().actions)) files.push_back({actions.path(), "a file of --actions"});
  if (!given.file().empty()) files.push_back({given.file(), "the config"});
  const auto add_layout = [&files](const setting_list& settings) {
    const setting* const name = settings.find(keys().layout);
    if (name != nullptr && name->value.find_first_of("./") != std::string::npos)
      files.push_back({name->path(), "a layout"});
  };
  add_layout(given);
  for (const setting_list::section& table : given.sections(tables::inputs)) add_layout(table.settings);
  return files;
}

/// Why the output may not be written; empty if it may.
std::string clash_of(const fs::path& output, std::span<const guarded_file> files) {
  const fs::path folder = output_target(output).parent_path();
  for (const guarded_file& file : files) {
    std::error_code absent;
    if (same_stored_file(output, file.path)) return "would replace " + file.role;
    if (fs::equivalent(folder, file.path, absent)) return "would write in a journal that is read";
  }
  return {};
}

}  // namespace

void refuse_overwriting(std::span<const file_input> inputs, const setting_list& given) {
  const fs::path redirected = "/dev/stdout";
  std::vector<guarded_file> files = files_read(inputs, given);
  std::vector<const setting*> outputs;
  bool prints = !given.has(keys().output);
  for (const setting& each : given.values()) {
    const key_spec* const key = find_key(each.key);
    if (key == nullptr || !key->in(scope::output_file) || given.find(*key) != &each) continue;
    if (is_standard_output(each.value)) {
      prints = true;
    } else {
      outputs.push_back(&each);
    }
  }
  if (std::error_code absent; prints && fs::is_regular_file(redirected, absent)) {
    if (const std::string clash = clash_of(redirected, files); !clash.empty())
      throw usage_error("standard output " + clash);
    files.push_back({redirected, "the file that standard output goes to"});
  }
  for (const setting* const output : outputs) {
    if (const std::string clash = clash_of(output->value, files); !clash.empty()) output->refuse(clash);
    files.push_back({output->value, "the file of " + find_key(output->key)->flag()});
  }
}

}  // namespace tickfit
