#include "adapters/input/byte_source.hpp"

#include "adapters/input/archive_member.hpp"
#include "adapters/input/decompression.hpp"
#include "adapters/input/foreign_formats.hpp"

namespace tickfit {

byte_source::byte_source(std::string path) : path_(std::move(path)) {
  try {
    file_ = std::make_unique<open_file>(path_);
    unpack();
  } catch (const stream_error& error) {
    throw data_error(path_ + ": " + error.what());
  }
}

void byte_source::unpack() {
  stream_ = file_->stream();
  const bool compressed = is_compressed(*stream_);
  stream_ = decompressed(std::move(stream_));
  const archive_kind kind = archive_kind_of(*stream_);
  if (kind != archive_kind::none) {
    // An archive is listed before it is read, and a zip is read from its end.
    if (!file_->can_seek() || (compressed && kind == archive_kind::zip)) file_ = std::make_unique<open_file>(*stream_);
    stream_ = decompressed(open_data_member(*file_, kind, unused_members_));
    if (archive_kind_of(*stream_) != archive_kind::none)
      throw stream_error("holds another archive, or a workbook; unpack it");
  }
  refuse_foreign_format(*stream_, compressed || kind != archive_kind::none);
}

std::size_t byte_source::read(std::span<char> buffer) {
  try {
    const std::size_t count = stream_->read(buffer);
    ended_ = count == 0;
    return count;
  } catch (const stream_error& error) {
    throw data_error(path_ + ": " + error.what());
  }
}

}  // namespace tickfit
