#pragma once
#include "adapters/journal/block_reader.hpp"
#include "tickfit/engine/settings.hpp"

#include <set>

namespace tickfit {

using symbol_set = std::set<std::string, std::less<>>;

/// A journal up to some place, for work that may take long.
struct journal_past {
  std::filesystem::path folder;
  block_place until;
  std::function<void()> meanwhile;  ///< is called often, and may throw to end the work
};

/// Where the last two windows of every series begin, or of those that use `only` these symbols. Empty if no tick is
/// needed. Unless the symbols are given it reads the whole journal, since a thin one may be anywhere.
[[nodiscard]] std::optional<block_place> find_warm_start(const journal_past& past, const engine_settings& settings,
                                                         const symbol_set* only = nullptr);

}  // namespace tickfit
