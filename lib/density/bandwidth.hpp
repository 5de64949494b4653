#pragma once
#include <span>

namespace tickfit {

/// Silverman's (1986) rule of thumb, in the unit of `scale`.
[[nodiscard]] double silverman_bandwidth(double scale, double samples) noexcept;

/// The two-stage plug-in of Sheather and Jones (1991) on binned `counts`. It and `scale` are in nodes.
[[nodiscard]] double sheather_jones_bandwidth(std::span<const float> counts, double scale, double samples) noexcept;

}  // namespace tickfit
