#include "adapters/output/file_endings.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/settings/simulation_config.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/json_writer.hpp"
#include "adapters/text/strings.hpp"
#include "adapters/text/time_text.hpp"
#include "daemon/commands/commands.hpp"
#include "tickfit/simulate/paths.hpp"

namespace tickfit {
namespace {

using namespace std::chrono_literals;

market_noise resolve_noise(const setting_list& config, double ordinary_step) {
  constexpr double bad_print_steps = 10;
  return {.bounce = config.get(keys().simulate.bounce),
          .bad_print_share = config.get(keys().simulate.bad_prints),
          .bad_print_size = config.get(keys().simulate.bad_size, bad_print_steps * ordinary_step),
          .price_step = config.get(keys().simulate.price_step)};
}

}  // namespace

void simulate_command(const invocation& call) {
  const setting_list& config = call.settings;
  if (call.arguments.size() != 1) throw usage_error("simulate takes one model; --help lists them");
  simulation model = resolve_simulation(config, call.arguments.front());
  const duration step = model.step;
  const timestamp start = config.value(keys().simulate.start).time("UTC");
  const auto room = static_cast<std::uint64_t>((latest_time - 1ns - std::max(start, timestamp{})) / step) + 1;
  const std::uint64_t ticks = resolve_ticks(config, room);
  const setting symbol{"", config.get(keys().simulate.symbol), keys().simulate.symbol.flag()};
  if (!valid_symbol(symbol.value)) symbol.refuse("a symbol must be 1 to 128 bytes of UTF-8");

  noisy_tape tape(resolve_noise(config, model.ordinary_step), model.seed);
  require_text_ending(config.value(keys().simulate.output));
  output_file out(config.get(keys().simulate.output));
  std::vector<std::string> symbol_cells(model.dimension, ",");
  for (std::size_t c = 0; c < model.dimension; ++c) {
    append_csv_text(symbol_cells[c], symbol.value + (model.dimension > 1 ? std::to_string(c + 1) : ""));
    symbol_cells[c] += ',';
  }
  std::string& text = out.buffer() = "time,symbol,price\n";
  std::vector<double> prices(model.dimension);
  for (std::uint64_t i = 0; i < ticks; ++i) {
    model.next(prices);
    for (std::size_t c = 0; c < model.dimension; ++c) {
      append_time(text, start + step * static_cast<duration::rep>(i));
      append_number(text += symbol_cells[c], tape.print(prices[c]));
      text += '\n';
    }
    out.spill();
  }
  out.commit();
}

}  // namespace tickfit
