#pragma once
#include "adapters/input/input_reader.hpp"

#include <memory>

namespace tickfit {

/// Reads delimited text or JSON lines. Runs of regular delimited rows are parsed into batches, on the context's pool
/// if the input is a regular file. A pipe is never read ahead, since that could wait for data and hold ticks back.
[[nodiscard]] std::unique_ptr<input_reader> open_text(const file_input& input, const reader_context& context);

}  // namespace tickfit
