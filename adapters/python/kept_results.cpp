#include "adapters/python/kept_results.hpp"

#include "adapters/output/alert_json.hpp"

namespace tickfit::python {

void kept_results::take(const solve_result& solve) {
  for (const estimate& each : solve.estimates) {
    kept_estimate& kept = estimates.emplace_back();
    static_cast<outcome&>(kept) = static_cast<const outcome&>(each);
    kept.series = solve.series;
    kept.fit = each.fit->name;
    kept.seq = solve.seq;
    kept.time = solve.time;
    kept.as_of = solve.as_of;
    kept.unit = solve.unit;
    for (std::size_t i = 0; i < each.parameters.size(); ++i) {
      if (const parameter& value = each.parameters[i]) kept.parameters.emplace_back(each.declared[i].name, *value);
    }
    for (std::size_t i = 0; i < solve.hedge.legs.size(); ++i)
      kept.hedge_ratios.emplace_back(solve.hedge.legs[i], solve.hedge.ratios[i]);
    if (!solve.hedge.legs.empty()) kept.hedge_offset = solve.hedge.offset;
    if (with_curves_) each.write_curves(*this);
  }
}

void kept_results::alerted(const alert& change) {
  append_alert(alerts.emplace_back(), change);
}

void kept_results::begin_curve(std::string_view name) {
  estimates.back().curves.emplace_back().first = name;
}

void kept_results::column(std::string_view name, std::span<const double> values) {
  estimates.back().curves.back().second.emplace_back(name, std::vector(values.begin(), values.end()));
}

}  // namespace tickfit::python
