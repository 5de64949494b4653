#include "adapters/pairs/pair_search.hpp"
#include "adapters/settings/config_file.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "daemon/commands/commands.hpp"
#include "tickfit/fits/fit.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

namespace tickfit {
namespace {

struct command {
  std::string_view name;
  std::string_view summary;
  std::string_view argument;  // empty if it takes none
  std::string_view argument_help;
  std::vector<key_group> groups;  // of its flags, in the order of --help
  void (*action)(const invocation&);
  std::vector<const any_key*> borrowed = {};  // from groups that it does not take whole

  [[nodiscard]] bool takes(const key_group& group) const {
    return std::ranges::count(groups, group.name, &key_group::name) > 0;
  }
};

std::vector<command> all_commands() {
  using groups::feed, groups::run, groups::threads, groups::security, groups::series, groups::symbols,
      groups::estimates, groups::fields, groups::reading, groups::limits, groups::replay, groups::span, groups::inspect,
      groups::publish, groups::watch, groups::simulate, groups::latency, groups::actions;
  constexpr std::string_view files =
      "Tick or bar files, plain or compressed, merged by time, or a journal; - is standard input";
  std::vector<const any_key*> pairs_flags = sampling_keys();
  pairs_flags.push_back(&keys().output);
  pairs_flags.push_back(&keys().report);
  return {
      {"run",
       "The daemon: ticks in over ZeroMQ, estimates out",
       "",
       "",
       {feed, run, threads, security, series, symbols, estimates, fields, reading, actions, limits,
        groups::fit_options},
       run_command},
      {"replay",
       "Backtest: files through the same engine",
       "FILE",
       files,
       {replay, span, threads, series, symbols, estimates, fields, reading, actions, limits, groups::fit_options},
       replay_command},
      {"pairs",
       "Find the pairs of a universe whose spread reverts, and see whether such picks held",
       "FILE",
       files,
       {groups::pairs, span, threads, fields, reading, actions, limits},
       pairs_command,
       pairs_flags},
      {"inspect",
       "Show how files are read, and what they hold",
       "FILE",
       files,
       {inspect, span, fields, reading, actions, limits},
       inspect_command},
      {"layouts",
       "List the built-in layouts, or print one to copy and change",
       "NAME",
       "The layout to print",
       {},
       layouts_command},
      {"publish",
       "Put a recording on the bus",
       "FILE",
       files,
       {publish, span, security, symbols, fields, reading, actions, limits},
       publish_command},
      {"watch",
       "Show a daemon's estimates as they come",
       "SERIES",
       "Show only these series",
       {watch, security},
       watch_command},
      {"simulate",
       "Write a seeded sample path as a tick CSV",
       "MODEL",
       "ou, random-walk, cir, pearson, linear, second-order, fgn, fbm, fou, kou, arfima or drift",
       {simulate},
       simulate_command},
      {"latency",
       "Load a daemon, and report its latency beside a bare forwarder's",
       "FILE",
       "Recorded ticks to send (simulated ones)",
       {latency, span, security, series, symbols, estimates, fields, reading, limits, groups::fit_options},
       latency_command},
      {"keygen",
       "Make a pair of CURVE keys",
       "FILE",
       "Where the secret key goes; the public one goes to FILE.pub",
       {},
       keygen_command},
  };
}

std::string fits_help() {
  std::string help = "Fits and their options:\n";
  for (const fit_declaration& fit : all_fits()) {
    help += fmt::format("  {:<12}{}\n", fit.name, fit.summary);
    for (const option_declaration& option : fit.options) {
      help += fmt::format("{:14}--set {}.{}={}{}{}: {}\n", "", fit.name, option.name, option.text_form,
                          fmt::join(option.words, "|"), option.numbers != number_range::none ? "|NUMBER" : "",
                          option.meaning);
    }
  }
  return help;
}

struct parsed_line {
  std::string config_path;
  setting_list flags;
  std::vector<std::string> arguments;
};

void add_flag(CLI::App& app, const any_key& key, setting_list& flags) {
  const std::string names = key.flag() == "--output" ? "-o,--output" : key.flag();
  CLI::Option* const option =
      key.value_name.empty() ? app.add_flag(names) : app.add_option(names)->type_name(std::string(key.value_name));
  option->description(fmt::format(fmt::runtime(key.help), key.usual))->group(std::string(key.group.heading));
  if (key.in(scope::several)) option->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
  option->take_all()->each([&flags, &key](const std::string& value) { flags.add_flag(key, value); });
}

void add_command(CLI::App& app, const command& each, parsed_line& line) {
  CLI::App& sub = *app.add_subcommand(std::string(each.name), std::string(each.summary));
  sub.allow_extras();
  if (!each.argument.empty())
    sub.add_option(std::string(each.argument), line.arguments, std::string(each.argument_help))->type_name("");
  sub.add_option("-c,--config", line.config_path, "Read settings from a TOML file; flags win")->type_name("FILE");
  for (const any_key* const key : each.borrowed) add_flag(sub, *key, line.flags);
  for (const key_group& group : each.groups) {
    for (const any_key* const key : all_keys()) {
      if (key->group.name == group.name) add_flag(sub, *key, line.flags);
    }
  }
  if (each.takes(keys().set.group)) sub.footer(fits_help());
}

[[noreturn]] void refuse_extra(const command& chosen, const std::string& extra) {
  if (!extra.starts_with('-'))
    throw usage_error(fmt::format("{} takes no argument '{}'", chosen.name, printable(extra)));
  std::vector<std::string> flags{"--config", "--help"};
  if (chosen.takes(keys().set.group)) flags.push_back(keys().set.flag());  // it is suggested before any other as near
  for (const any_key* const key : all_keys()) {
    if (chosen.takes(key->group) || std::ranges::count(chosen.borrowed, key) > 0) flags.push_back(key->flag());
  }
  const std::vector<std::string_view> choices(flags.begin(), flags.end());
  const std::string flag = extra.substr(0, extra.find('='));
  throw usage_error(
      fmt::format("{} has no flag {}; the nearest is {}", chosen.name, printable(flag), nearest(flag, choices)));
}

[[noreturn]] void refuse_command(std::span<const command> commands, const std::vector<std::string>& extras) {
  std::vector<std::string_view> names;
  for (const command& each : commands) names.push_back(each.name);
  if (extras.empty())
    throw usage_error(fmt::format("give a command: {}; --help describes them", fmt::join(names, ", ")));
  throw usage_error(fmt::format("unknown command '{}'; the nearest is {}", printable(extras.front()),
                                nearest(extras.front(), names)));
}

}  // namespace

void dispatch(int argc, const char* const* argv) {
  CLI::App app("Diffusion parameters from tick data, live or replayed.", "tickfit");
  app.set_version_flag("--version", "tickfit " TICKFIT_VERSION);
  app.allow_extras()->require_subcommand(0, 1);
  parsed_line line;
  const std::vector<command> commands = all_commands();
  for (const command& each : commands) add_command(app, each, line);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return;
  } catch (const CLI::ParseError& error) {
    throw usage_error(error.what());
  }
  if (app.get_subcommands().empty()) refuse_command(commands, app.remaining());
  const command& chosen = *std::ranges::find(commands, app.get_subcommands().front()->get_name(), &command::name);
  for (const std::string& extra : app.remaining(true)) {
    if (extra != "--") refuse_extra(chosen, extra);
  }

  const auto read_settings = [&line] {
    return (line.config_path.empty() ? setting_list{} : read_config(line.config_path)).with(line.flags);
  };
  chosen.action({read_settings(), line.arguments, read_settings});
}

}  // namespace tickfit
