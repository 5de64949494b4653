#pragma once
#include "adapters/input/byte_stream.hpp"

namespace tickfit {

/// Throws a stream_error, which names the format and the way out, if the stream begins as a known format that is
/// not text. `packed` says that it came out of an archive or of compression.
void refuse_foreign_format(byte_stream& stream, bool packed);

/// The same, if a member of this name shows that its zip is a workbook.
void refuse_foreign_member(std::string_view name);

}  // namespace tickfit
