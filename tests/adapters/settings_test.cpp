#include "adapters/settings/config_file.hpp"
#include "adapters/settings/engine_config.hpp"
#include "adapters/settings/stored_settings.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <map>

namespace tickfit {
namespace {

setting_list config_of(const std::string& toml, const std::string& path = "test.toml") {
  return parse_config(toml, path, config_kind::settings);
}

/// The heading of a table that takes the key; empty for the top level.
std::string heading_for(const key_spec& key) {
  if (key.in(scope::config) || &key == &keys().set) return "";
  return key.in(scope::inputs_table) ? "[[inputs]]\n" : "[spreads.S]\n";
}

/// Two configs that differ in one key: `before`, and that followed by `key = value`.
struct setting_change {
  std::string value;
  std::string before = {};
};

const std::map<std::string, setting_change>& engine_changes() {
  static const std::string spread = "[spreads.S]\nlegs = ['A', 'B']\nweights = 'estimated'\n";
  static const std::map<std::string, setting_change> changes{
      {"fit", {"'hurst'"}},
      {"step", {"'2s'"}},
      {"window", {"500"}},
      {"every", {"7"}},
      {"refit", {"7", "bars = true\n"}},
      {"transform", {"'log'"}},
      {"dt", {"0.5", "step = 'tick'\n"}},
      {"unit", {"'year'", "step = 'tick'\n"}},
      {"bars", {"true"}},
      {"max_gap", {"9"}},
      {"stagger", {"true"}},
      {"alert", {"'wide: |ou.z| > 2'"}},
      {"mark", {"'1s'"}},
      {"mute", {"'volatility'"}},
      {"hours", {"'09:30-16:00'", "zone = 'UTC'\n"}},
      {"hours_zone", {"'Asia/Tokyo'", "days = 'mon'\n"}},
      {"zone", {"'Asia/Tokyo'", "days = 'mon'\n"}},
      {"days", {"'mon-wed'"}},
      {"holidays", {"['2024-12-25']"}},
      {"symbols", {"['A,B', 'C']"}},
      {"group", {"'G=A,B'"}},
      {"spread", {"'S=A,B'"}},
      {"max_symbols", {"5"}},
      {"max_age", {"3", spread}},
      {"hedge_window", {"500", spread}},
  };
  return changes;
}

void check_change(const std::string& before, const std::string& after) {
  const engine_settings changed = resolve_engine(config_of(after));
  CHECK_FALSE(changed == resolve_engine(config_of(before)));
  CHECK(changed == resolve_engine(unpack_settings(pack_settings(config_of(after)))));
}

TEST_CASE("every descriptor is a TOML key") {
  for (const any_key* const key : all_keys()) {
    if (key == &keys().set || key == &keys().where) continue;  // their values are kept under longer keys
    if (key == &keys().history_traits) continue;               // only a journal holds it
    CAPTURE(key->name);
    setting_list config = config_of(fmt::format("{}{} = 'x'", heading_for(*key), key->name));
    for (const table_kind& kind : {tables::inputs, tables::spreads}) {
      if (const auto found = config.sections(kind); !found.empty()) config = found.front().settings;
    }
    CHECK(config.value(*key).value == "x");
  }
}

TEST_CASE("each setting of the engine changes equality and survives the journal") {
  for (const any_key* const key : all_keys()) {
    // The first is the daemon's and not the engine's; a spread cannot be without the others.
    if (!key->in(scope::journal) || key == &keys().curves || key == &keys().legs || key == &keys().weights) continue;
    if (key == &keys().history_traits) continue;  // no config can give it
    CAPTURE(key->name);
    REQUIRE_MESSAGE(engine_changes().contains(key->name), "give this key a value in engine_changes");
    const auto& [value, before] = engine_changes().at(key->name);
    check_change(before, fmt::format("{}{} = {}", before, key->name, value));
  }
  const std::string spread = "[spreads.S]\nlegs = ['A', 'B']\nweights = [1, -1]";
  check_change(spread, "[spreads.S]\nlegs = ['A', 'C']\nweights = [1, -1]");
  check_change(spread, "[spreads.S]\nlegs = ['A', 'B']\nweights = [1, -2]");
  check_change("", "drift.formula = '-a*x'");
}

TEST_CASE("bars are refitted at each 1% of the window, unless the settings were stored before that was the default") {
  const auto refit_of = [](const setting_list& config) { return resolve_engine(config).defaults.refit; };
  CHECK(refit_of(config_of("step = 'session'")) == 10);
  CHECK(refit_of(config_of("bars = true\nwindow = 2550")) == 25);
  CHECK(refit_of(config_of("bars = true\nwindow = 60")) == 1);
  CHECK(refit_of(config_of("step = 'session'\nevery = 1")) == 1);
  CHECK(refit_of(config_of("")) == 1);
  CHECK_THROWS(refit_of(config_of("refit = 5")));

  CHECK(refit_of(unpack_settings(pack_settings(config_of("step = 'session'")))) == 10);
  using namespace std::string_view_literals;
  const engine_settings older = resolve_engine(unpack_settings("\1\4step\7session\1"sv));
  CHECK(older.defaults.by_session());
  CHECK(older.defaults.refit == 1);
}

TEST_CASE("a flag wins over a table, also from a journal, and a config's name cannot make it one") {
  const setting_list config = config_of("window = 500\n[series.A]\nwindow = 600", "--odd.toml");
  CHECK(resolve_engine(config).settings_for("A").window == 600);
  setting_list flags;
  flags.add_flag(keys().window, "700");
  CHECK(resolve_engine(unpack_settings(pack_settings(config.with(flags)))).settings_for("A").window == 700);
}

}  // namespace
}  // namespace tickfit
