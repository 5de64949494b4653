#include "adapters/pairs/desk_config.hpp"

#include "adapters/output/output_file.hpp"
#include "adapters/settings/settings_text.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/format.h>
#include <set>

namespace tickfit {
namespace {

std::string sampling_as_toml(const pair_search& search) {
  const series_settings& sampling = search.sampling;
  const std::string step = sampling.by_session() ? "session" : sampling.step ? format_duration(*sampling.step) : "tick";
  std::string text = fmt::format("fit = \"ou\"\nstep = \"{}\"\nwindow = {}\nbars = {}\n", step,
                                 sampling.window.value_or(std::max(min_samples, search.window.size())), sampling.bars);
  const key_parts::key_table& all = keys();
  for (const any_key* const key : std::initializer_list<const any_key*>{&all.transform, &all.dt, &all.unit,
                                                                        &all.max_gap, &all.zone, &all.hours_zone}) {
    if (const setting* const given = search.given.find(*key))
      text += fmt::format("{} = {}\n", key->name, toml_string(given->value));
  }
  for (const any_key* const key : {&all.hours, &all.days, &all.holidays}) {
    std::string items;
    for (const setting& item : search.given.items(*key)) items += (items.empty() ? "" : ", ") + toml_string(item.value);
    if (!items.empty()) text += fmt::format("{} = [{}]\n", key->name, items);
  }
  if (const trade_terms& terms = search.plan.terms; search.given.has(all.pairs.cost)) {
    text += terms.relative ? fmt::format("ou.cost = \"{:.12g}bp\"\n", terms.cost * basis_points)
                           : fmt::format("ou.cost = \"{}\"\n", terms.cost);
  }
  return text;
}

}  // namespace

void emit_desk_config(pair_search& search) {
  const setting* const path = search.given.find(keys().pairs.emit);
  if (path == nullptr) return;
  const std::vector<std::string>& symbols = search.sampled.names;
  const std::span<const scanned_pair> picks =
      std::span(search.ranked).first(std::min(search.passed, search.ranked.size()));
  output_file file(path->value);
  std::string& text = file.buffer();
  text = "# Written by `tickfit pairs`.\n" + sampling_as_toml(search);
  if (picks.empty()) {
    search.sampled.notes.push_back(printable(path->value) + " has no spreads, as no pair passed");
  } else {
    text += "symbols = []  # Only the spreads are estimated.\n";
  }
  std::set<std::string> taken(symbols.begin(), symbols.end());
  for (std::size_t number = 0; const scanned_pair& pair : picks) {
    const std::string& a = symbols[pair.legs.a];
    const std::string& b = symbols[pair.legs.b];
    std::string spread = fmt::format("{}-{}", a, b);
    while (!valid_symbol(spread) || !taken.insert(spread).second) spread = fmt::format("pair{}", ++number);
    text += fmt::format("\n[spreads.{}]  # hedge {:.5g}, q_value {:.2g}\nlegs = [{}, {}]\nweights = \"estimated\"\n",
                        toml_string(spread), pair.hedge, pair.q_value, toml_string(a), toml_string(b));
  }
  file.commit();
}

}  // namespace tickfit
