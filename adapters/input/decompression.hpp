#pragma once
#include "adapters/input/byte_stream.hpp"

namespace tickfit {

/// Whether the stream begins as gzip, zstd, xz or bzip2 does.
[[nodiscard]] bool is_compressed(byte_stream& stream);

/// The stream without its layers of compression, if it has any. Each frame's checksum is checked as its end is read.
[[nodiscard]] std::unique_ptr<byte_stream> decompressed(std::unique_ptr<byte_stream> stream);

}  // namespace tickfit
