#include "adapters/mapping/symbol_table.hpp"
#include "adapters/mapping/time_reader.hpp"
#include "adapters/output/output_file.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/time_text.hpp"
#include "adapters/wire/json_text.hpp"
#include "daemon/commands.hpp"
#include "tickfit/engine/settings.hpp"
#include "tickfit/simulate/paths.hpp"

#include <cmath>

namespace tickfit {
namespace {

using namespace std::chrono_literals;

constexpr double largest = 1e30;

ou_parameters resolve_model(const invocation& call) {
  static constexpr auto models = std::to_array<std::string_view>({"ou", "random-walk"});
  if (call.arguments.size() != 1) throw usage_error("simulate takes one model: ou or random-walk");
  const bool reverts = setting{"", call.arguments.front(), "the model"}.choice(models) == 0;
  const setting_list& given = call.settings;
  if (const setting* const kappa = given.find("simulate.kappa"); kappa != nullptr && !reverts)
    kappa->refuse("a random walk does not revert");
  const ou_parameters usual;
  return {reverts ? given.number("simulate.kappa", usual.kappa, 0, largest) : 0,
          given.number("simulate.mean", usual.mean, -largest, largest),
          given.number("simulate.sigma", usual.sigma, 0, largest)};
}

market_noise resolve_noise(const setting_list& given, double ordinary_step) {
  constexpr double bad_print_steps = 10;
  return {.bounce = given.number("simulate.bounce", 0, 0, largest),
          .bad_print_share = given.number("simulate.bad_prints", 0, 0, 1),
          .bad_print_size = given.number("simulate.bad_size", bad_print_steps * ordinary_step, 0, largest),
          .price_step = given.number("simulate.price_step", 0, 0, largest)};
}

timestamp resolve_start(const setting_list& given) {
  timestamp start = std::chrono::sys_days{std::chrono::year{2026} / 1 / 1};
  const setting* const text = given.find("simulate.start");
  time_reader::history none;
  if (text != nullptr && !time_reader(layout{}).read({}, text->value, none, start))
    text->refuse("must be a time such as 2026-01-01T09:30:00Z");
  return start;
}

}  // namespace

void simulate_command(const invocation& call) {
  const setting_list& given = call.settings;
  const ou_parameters model = resolve_model(call);
  const setting* const given_step = given.find("simulate.step");
  const duration step = given_step != nullptr ? given_step->length(1ns, longest_step) : 1s;
  const double dt = std::chrono::duration<double>(step).count();
  const timestamp start = resolve_start(given);
  const auto room = static_cast<std::uint64_t>((latest_time - 1ns - std::max(start, timestamp{})) / step) + 1;
  const std::uint64_t ticks = given.count("simulate.ticks", std::min<std::uint64_t>(10'000, room), 1, room);
  const std::uint64_t seed = given.count("simulate.seed", 1, 0, UINT64_MAX);
  const setting symbol{"", given.text("simulate.symbol", "SIM"), "--symbol"};
  if (!valid_symbol(symbol.value)) symbol.refuse("a symbol must be 1 to 128 bytes of UTF-8");

  ou_path path(model, dt, seed);
  noisy_tape tape(resolve_noise(given, model.sigma * std::sqrt(dt)), seed);
  output_file out(given.text("simulate.output"));
  std::string symbol_cell = ",";
  append_csv_text(symbol_cell, symbol.value);
  symbol_cell += ',';
  std::string& text = out.buffer() = "time,symbol,price\n";
  for (std::uint64_t i = 0; i < ticks; ++i) {
    append_time(text, start + step * static_cast<duration::rep>(i));
    append_number(text += symbol_cell, tape.print(path.next()));
    text += '\n';
    out.spill();
  }
  out.commit();
}

}  // namespace tickfit
