#pragma once
#include "adapters/input/data_frame.hpp"

#include <memory>

// A build with Apache Arrow links the definitions in adapters/arrow, in place of those in no_columnar_input.cpp.
namespace tickfit {

/// Whether the file is Parquet or Feather by its content, and this build reads those.
[[nodiscard]] bool reads_as_columnar(const std::string& path);

/// Reads such a file, as one of so many inputs, in bounded memory. Failures are data_errors.
[[nodiscard]] std::shared_ptr<data_frame> open_columnar(const std::string& path, std::size_t inputs);

}  // namespace tickfit
