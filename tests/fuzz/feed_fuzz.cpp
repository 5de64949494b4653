// Any messages, one on each line, go through a feed's decoder and the engine to valid JSON.
#include "adapters/bus/feed_config.hpp"
#include "adapters/bus/feed_decoder.hpp"
#include "adapters/bus/message_reader.hpp"
#include "adapters/output/messages.hpp"
#include "adapters/text/errors.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace tickfit::fuzzing {
namespace {

class json_check final : public estimate_sink {
public:
  void take(const solve_result& solve) override {
    std::string payload;
    json_writer json(payload);
    json.object([&] { write_estimate(json, solve, solve.estimates.front(), false); });
    require(read_estimate(payload) != nullptr);
  }
};

std::vector<layout> feed_layouts() {
  std::vector<layout> layouts;
  for (const setting_list& given : with_each_layout()) {
    try {
      layouts.push_back(resolve_feeds(given, {}).front().messages);
    } catch (const usage_error&) {  // a layout for files only
      layouts.push_back(native_layout());
    }
  }
  return layouts;
}

engine_settings small_engine() {
  engine_settings settings;
  settings.defaults.fits = {"ou"};
  settings.defaults.window = min_samples;
  settings.composites = {{"S", {"A", "B"}, settings.defaults, composite::spread, {1, -1}}};
  return settings;
}

void feed(std::string_view text) {
  static const std::vector<layout> layouts = feed_layouts();
  json_check sink;
  engine_settings settings = small_engine();
  settings.max_symbols = 4;
  engine estimator(settings, sink);
  feed_decoder decoder("feed", layouts[chosen(text.front(), layouts.size())], estimator.symbols());
  for (text.remove_prefix(1); !text.empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    const std::size_t split = line.find('\t');  // into two frames
    const std::string first{line.substr(0, split)};
    std::vector<tick> ticks;
    decoder.decode(first, split == std::string_view::npos ? std::nullopt : std::optional{line.substr(split + 1)},
                   timestamp{}, ticks);
    estimator.push(ticks);
  }
  estimator.finish();
}

}  // namespace
}  // namespace tickfit::fuzzing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0) tickfit::fuzzing::feed(tickfit::fuzzing::as_text(data, size));
  return 0;
}
