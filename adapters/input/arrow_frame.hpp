#pragma once
#include "adapters/input/data_frame.hpp"

#include <memory>

struct ArrowArrayStream;

namespace tickfit {

/// How many rows a part of a table of this width has, so that the memory of so many inputs together is bounded.
[[nodiscard]] std::size_t rows_per_part(std::size_t columns, std::size_t inputs = 1) noexcept;

/// Takes over a stream of Arrow's C interface, and leaves `stream` released. Small batches are joined and large ones
/// sliced, so the parts do not depend on how the stream is cut. Its failures are data_errors that begin with `path`.
[[nodiscard]] std::shared_ptr<data_frame> make_arrow_frame(ArrowArrayStream& stream, const std::string& path,
                                                           std::size_t inputs);

}  // namespace tickfit
