#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickfit {

/// Each key belongs to one subject. Each command takes the keys of some subjects as flags, and each
/// table of a config file takes those of some.
enum class subject : std::uint8_t {
  series,
  symbols,
  legs,
  spread,  // what is estimated
  fields,
  input,
  record,
  layout,
  file,
  feed,  // how inputs are read
  limits,
  estimates,
  threads,
  run,
  replay,
  inspect,
  publish,
  watch,
  simulate,
  latency,
  security,
  span,  // of a journal
};

/// One setting: a key in the config file, and a flag.
struct key_declaration {
  tickfit::subject subject;
  std::string_view key;         ///< "table.name" stands in that table of the file; its flag is --name
  std::string_view value_name;  ///< empty for a switch
  std::string_view help;
  bool repeats = false;

  [[nodiscard]] std::string flag() const;
};

[[nodiscard]] std::span<const key_declaration> all_keys();
// These are among them.
[[nodiscard]] std::vector<key_declaration> journal_keys();
[[nodiscard]] std::vector<key_declaration> security_keys();
[[nodiscard]] std::vector<key_declaration> latency_keys();

/// Every "fit.option".
[[nodiscard]] std::vector<std::string> fit_option_keys();

}  // namespace tickfit
