// Any config gives settings that the engine accepts, or a usage error.
#include "adapters/bus/feed_config.hpp"
#include "adapters/settings/config_file.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/text/errors.hpp"
#include "tests/fuzz/fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tickfit;
  const std::string_view text = fuzzing::as_text(data, size);
  try {
    const setting_list config = parse_config(text, "fuzz.toml", config_kind::settings);
    const engine_settings settings = resolve_engine(config);
    settings.defaults.check();
    for (const symbol_rule& rule : settings.rules) rule.settings.check();
    if (settings.defaults.hours)
      fuzzing::require(settings.defaults.hours->session_at_or_after(timestamp{}).close >= timestamp{});
    static_cast<void>(in_words(settings));
    // A layout may be a path, and a fuzzer must open no file that it has not made.
    const auto names_layout = [](const setting_list::section& table) { return table.settings.has(keys().layout); };
    if (!config.has(keys().layout) && std::ranges::none_of(config.sections(tables::feeds), names_layout)) {
      static_cast<void>(resolve_feeds(config, settings.chosen_symbols()));
    }
  } catch (const usage_error&) {
    return 0;
  }
  return 0;
}
