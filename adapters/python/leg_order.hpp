#pragma once

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/engine/settings.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace tickfit::python {

/// The legs of a spread on a clock, or with none, wait for each other only briefly. One that comes long after another
/// would be left out, so this refuses it.
class leg_order {
public:
  explicit leg_order(std::vector<composite_settings> composites) : composites_(std::move(composites)) {}

  void note(const std::string& symbol, timestamp time) {
    if (composites_.empty()) return;
    timestamp& newest = newest_.try_emplace(symbol, time).first->second;
    newest = std::max(newest, time);
  }

  void check(const std::vector<std::string>& names, std::span<const std::int64_t> places,
             std::span<const std::int64_t> times) {
    for (const composite_settings& each : composites_) {
      if (each.settings.by_session()) continue;
      const std::size_t patience = std::max(each.settings.max_gap, each.max_age.value_or(0));
      for (const std::string& leg : each.legs) {
        const timestamp ahead = newest_of_others(each, leg);
        const auto place = std::ranges::find(names, leg) - names.begin();
        const duration wait = each.settings.step.value_or(duration::zero()) *
                              std::min<duration::rep>(static_cast<duration::rep>(patience), 1000);
        std::size_t behind = 0;
        for (std::size_t row = 0; row < places.size() && ahead != timestamp::min(); ++row)
          behind += std::size_t{places[row] == place && timestamp{duration{times[row]}} < ahead - wait};
        if (behind <= patience) continue;
        throw data_error(fmt::format("{}: these ticks of {} are far behind another leg's; push all legs in one call, "
                                     "sorted by time, or use step='session' for daily prices",
                                     printable(each.name), printable(leg)));
      }
    }
    for (std::size_t row = 0; row < places.size() && !composites_.empty(); ++row)
      note(names[static_cast<std::size_t>(places[row])], timestamp{duration{times[row]}});
  }

private:
  [[nodiscard]] timestamp newest_of_others(const composite_settings& series, const std::string& leg) const {
    timestamp latest = timestamp::min();
    for (const std::string& other : series.legs) {
      if (const auto found = newest_.find(other); other != leg && found != newest_.end())
        latest = std::max(latest, found->second);
    }
    return latest;
  }

  std::vector<composite_settings> composites_;
  std::map<std::string, timestamp> newest_;
};

}  // namespace tickfit::python
