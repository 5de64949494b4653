#pragma once
#include "adapters/input/byte_stream.hpp"

#include <string>

namespace tickfit {

enum class archive_kind : std::uint8_t { none, zip, tar };

[[nodiscard]] archive_kind archive_kind_of(byte_stream& stream);

/// The one data file of an archive; the names of its notes go to `unused`. The stream ends only once all the rest of
/// the archive has been checked. `file` must be able to seek and outlive the stream; a tar in it may be compressed.
[[nodiscard]] std::unique_ptr<byte_stream> open_data_member(open_file& file, archive_kind kind,
                                                            std::vector<std::string>& unused);

}  // namespace tickfit
