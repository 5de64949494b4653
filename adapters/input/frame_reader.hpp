#pragma once
#include "adapters/input/data_frame.hpp"
#include "adapters/input/input_reader.hpp"

#include <memory>

namespace tickfit {

/// Reads a data frame, which is recognised and counted by the code that reads text. The input's path names it in
/// messages, and names its symbol if no column does.
[[nodiscard]] std::unique_ptr<input_reader> open_frame(std::shared_ptr<data_frame> frame, const file_input& input,
                                                       const reader_context& context);

}  // namespace tickfit
