#include "adapters/pairs/pair_text.hpp"

#include "adapters/output/output_file.hpp"
#include "adapters/output/text_grid.hpp"
#include "adapters/text/json_writer.hpp"
#include "adapters/text/strings.hpp"

#include <fmt/format.h>

namespace tickfit {
namespace {

double half_life_of(const scanned_pair& pair, const series_settings& sampling) {
  return pair.half_life.value_or(NAN) * sampling.step_length();
}

std::string with_digits(double value, int digits) {
  return std::isfinite(value) ? fmt::format("{:.{}g}", value, digits) : "-";
}

std::string ranked_table(const pair_search& search) {
  if (search.ranked.empty()) return {};
  text_rows rows{{"a", "b", "verdict", "hedge", "p_value", "q_value",
                  fmt::format("half_life ({})", printable(search.sampling.time_unit())), "z", "n", ""}};
  rows.reserve(search.ranked.size() + 1);
  for (const scanned_pair& pair : search.ranked) {
    rows.push_back({printable(search.sampled.names[pair.legs.a]), printable(search.sampled.names[pair.legs.b]),
                    std::string(name(pair.verdict)), with_digits(pair.hedge, 5), with_digits(pair.p_value, 2),
                    with_digits(pair.q_value, 2), with_digits(half_life_of(pair, search.sampling), 4),
                    std::isfinite(pair.z()) ? fmt::format("{:.2f}", pair.z()) : "-", with_commas(pair.n),
                    rows.size() <= search.passed ? "passes" : ""});
  }
  return aligned(rows, 3);
}

std::string in_percent(const parameter& share, int decimals, double least, double most) {
  if (!share) return "-";
  const auto text = [=](double value) {
    return fmt::format("{:.{}f}", 100 * std::clamp(value, least, most), decimals);
  };
  if (!share->low || !share->high) return text(share->value) + '%';
  return fmt::format("{}% ({} to {})", text(share->value), text(*share->low), text(*share->high));
}

std::string against_chance(const walk_record& walk) {
  const auto is_above_zero = [](const parameter& mean) { return mean && mean->low.value_or(0) > 0; };
  if (walk.periods_with_picks < 2) return "The picks are not shown to be better than chance: one period is too few.";
  const bool reverted = is_above_zero(walk.difference.reverted);
  const bool earned = is_above_zero(walk.difference.net_return);
  if (!walk.difference.reverted) {
    return fmt::format("After costs the picks did {} than chance. A period needs {} samples to show reversion.",
                       earned ? "better" : "no better", min_bars);
  }
  if (reverted && earned)
    return "The picks beat chance: they went on reverting more often, and earned more after costs.";
  if (reverted)
    return "The picks went on reverting more often than chance, but after costs earned no better than chance.";
  if (earned) return "The picks earned more than chance after costs, but went on reverting no more often.";
  return "The picks did no better than chance: neither their reversion nor their return is clearly above that of "
         "pairs drawn at random.";
}

std::vector<std::string> walk_conclusions(const pair_search& search, const walk_record& walk) {
  if (walk.periods == 0) {
    return {fmt::format("Nothing was followed: the input has {}, and a window and a period need {}.",
                        counted(search.sampled.times.size(), "sample"),
                        with_commas(search.plan.window + search.plan.period))};
  }
  const std::string periods =
      fmt::format("{} of {}", counted(walk.periods, "period"), counted(search.plan.period, "sample"));
  if (walk.pairs.empty()) {
    return {fmt::format("No pair passed before any of the {}: the scan did no better than chance, and had nothing to "
                        "follow.",
                        periods)};
  }
  return {fmt::format("Of {}, {} had picks. A round trip cost {}, and a return is that of one pair over one period.",
                      periods, with_commas(walk.periods_with_picks),
                      printable(search.given.value(keys().pairs.cost).value)),
          against_chance(walk)};
}

}  // namespace

std::size_t pair_rows::size() const noexcept {
  return search_->walk ? search_->walk->pairs.size() : search_->ranked.size();
}

std::vector<pair_rows::named_cell> pair_rows::row(std::size_t index) const {
  return cells_of(search_->walk ? search_->walk->pairs[index] : walked_pair{search_->ranked[index]});
}

std::vector<pair_rows::named_cell> pair_rows::heading() const {
  return cells_of({.scanned = {}, .rows = {1, 1}});
}

std::vector<pair_rows::named_cell> pair_rows::cells_of(const walked_pair& pair) const {
  using namespace std::string_view_literals;
  const auto& [scanned, followed, rows, at_random] = pair;
  const sampled_universe& sampled = search_->sampled;
  std::vector<named_cell> cells{{"a", std::string_view(sampled.names[scanned.legs.a])},
                                {"b", std::string_view(sampled.names[scanned.legs.b])},
                                {"hedge", scanned.hedge},
                                {"p_value", scanned.p_value},
                                {"q_value", scanned.q_value},
                                {"half_life", half_life_of(scanned, search_->sampling)},
                                {"z", scanned.z()},
                                {"verdict", name(scanned.verdict)},
                                {"n", static_cast<std::int64_t>(scanned.n)},
                                {"mean", scanned.mean},
                                {"deviation", scanned.deviation},
                                {"t_ab", scanned.t_ab},
                                {"t_ba", scanned.t_ba},
                                {"p_ab", engle_granger_p_value(scanned.t_ab)},
                                {"p_ba", engle_granger_p_value(scanned.t_ba)}};
  if (!search_->walk) return cells;
  cells.insert(cells.end(), {{"group", at_random ? "random"sv : "pick"sv},
                             {"as_of", sampled.times[rows.first - 1]},
                             {"until", sampled.times[rows.end - 1]},
                             {"entry_low", followed.entry_low.value_or(NAN)},
                             {"entry_high", followed.entry_high.value_or(NAN)},
                             {"trades", static_cast<std::int64_t>(followed.trades)},
                             {"return", followed.net_return}});
  if (search_->plan.period >= min_bars) cells.push_back({"reverted", std::int64_t{followed.reverted ? 1 : 0}});
  return cells;
}

void pair_rows::append_csv_header(std::string& out) const {
  for (const named_cell& each : heading()) out.append(each.name) += ',';
  out.back() = '\n';
}

void pair_rows::append_csv_row(std::string& out, std::size_t index) const {
  for (const auto& [column, value] : row(index)) {
    if (const auto* const text = std::get_if<std::string_view>(&value)) append_csv_text(out, *text);
    if (const auto* const time = std::get_if<timestamp>(&value)) append_time(out, *time);
    if (const auto* const count = std::get_if<std::int64_t>(&value)) append_integer(out, *count);
    if (const auto* const number = std::get_if<double>(&value); number != nullptr && std::isfinite(*number))
      append_number(out, *number);
    out += ',';
  }
  out.back() = '\n';
}

void pair_rows::append_json_line(std::string& out, std::size_t index) const {
  json_writer json(out);
  json.object([&] {
    for (const named_cell& each : row(index))
      std::visit([&](const auto& value) { json.member(each.name, value); }, each.value);
  });
  out += '\n';
}

text_rows walk_rows(const walk_record& walk) {
  const auto row = [&walk](std::string label, const walk_means& means, std::optional<bool> at_random) {
    std::size_t pairs = 0;
    std::size_t trades = 0;
    for (const walked_pair& each : walk.pairs) {
      if (each.at_random != at_random) continue;
      ++pairs;
      trades += each.followed.trades;
    }
    return std::vector<std::string>{std::move(label), at_random ? with_commas(pairs) : "",
                                    at_random ? with_commas(trades) : "",
                                    in_percent(means.reverted, 1, at_random ? 0 : -1, 1),
                                    in_percent(means.net_return, 2, -max_magnitude, max_magnitude)};
  };
  return {{"", "pairs", "trades", "still reverted (95%)", "return after costs (95%)"},
          row("picks", walk.picks, false),
          row("at random", walk.random, true),
          row("difference", walk.difference, std::nullopt)};
}

std::string as_table(const pair_search& search) {
  if (!search.walk) return ranked_table(search);
  return search.walk->pairs.empty() ? "" : aligned(walk_rows(*search.walk), 1);
}

std::vector<std::string> conclusions(const pair_search& search) {
  return search.walk ? walk_conclusions(search, *search.walk) : scan_conclusions(search);
}

std::vector<std::string> scan_conclusions(const pair_search& search) {
  const std::vector<timestamp>& times = search.sampled.times;
  const std::string scope =
      fmt::format("Tested {} of {} series, on {} from {} to {}.", counted(search.tested, "pair"),
                  with_commas(search.sampled.names.size()), counted(search.window.size(), "sample"),
                  short_time(times[search.window.first]), short_time(times.back()));
  if (search.tested == 0) return {scope, fmt::format("A pair needs {} samples in a row of both legs.", min_samples)};
  const double fdr = search.plan.scan.fdr;
  return {scope,
          fmt::format("In the first stage {} had p < 0.05, where chance alone would give up to {:.1f}.",
                      with_commas(search.under_5_percent), pair_significance * static_cast<double>(search.tested)),
          search.passed == 0
              ? fmt::format("None passed both stages at a false discovery rate of {:g}%.", 100 * fdr)
              : fmt::format("{} passed both stages at a false discovery rate of {:g}%, so up to {:.1f} by chance.",
                            with_commas(search.passed), 100 * fdr, fdr * static_cast<double>(search.passed))};
}

}  // namespace tickfit
