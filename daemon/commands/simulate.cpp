#include "adapters/settings/simulation_config.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/time_text.hpp"
#include "adapters/text/json_text.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/commands/commands.hpp"
#include "tickfit/simulate/paths.hpp"

namespace tickfit {
namespace {

using namespace std::chrono_literals;

market_noise resolve_noise(const setting_list& given, double ordinary_step) {
  constexpr double bad_print_steps = 10;
  return {.bounce = given.number("simulate.bounce", 0, 0, largest_simulated),
          .bad_print_share = given.number("simulate.bad_prints", 0, 0, 1),
          .bad_print_size = given.number("simulate.bad_size", bad_print_steps * ordinary_step, 0, largest_simulated),
          .price_step = given.number("simulate.price_step", 0, 0, largest_simulated)};
}

timestamp resolve_start(const setting_list& given) {
  const setting* const start = given.find("simulate.start");
  return start != nullptr ? start->time("UTC") : std::chrono::sys_days{std::chrono::year{2026} / 1 / 1};
}

}  // namespace

void simulate_command(const invocation& call) {
  const setting_list& given = call.settings;
  if (call.arguments.size() != 1) throw usage_error("simulate takes one model; --help lists them");
  simulation model = resolve_simulation(given, call.arguments.front());
  const duration step = model.step;
  const timestamp start = resolve_start(given);
  const auto room = static_cast<std::uint64_t>((latest_time - 1ns - std::max(start, timestamp{})) / step) + 1;
  const std::uint64_t ticks = given.count("simulate.ticks", std::min(usual_simulated_ticks, room), 1, room);
  const setting symbol{"", given.text("simulate.symbol", "SIM"), "--symbol"};
  if (!valid_symbol(symbol.value)) symbol.refuse("a symbol must be 1 to 128 bytes of UTF-8");

  noisy_tape tape(resolve_noise(given, model.ordinary_step), model.seed);
  output_file out(given.text("simulate.output"));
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
