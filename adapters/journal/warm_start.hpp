#pragma once
#include "adapters/journal/block_reader.hpp"
#include "tickfit/engine/settings.hpp"

namespace tickfit {

/// The latest place from which a journal gives each series two windows; empty if it has no tick that is needed.
/// For a thin or silent symbol it looks back 10 million ticks, or until only a quarter of those passed were needed.
[[nodiscard]] std::optional<block_place> find_warm_start(const std::filesystem::path& folder,
                                                         const engine_settings& settings);

}  // namespace tickfit
