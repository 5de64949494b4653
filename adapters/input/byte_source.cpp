#include "adapters/input/byte_source.hpp"

#include "adapters/text/errors.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <filesystem>
#include <system_error>

namespace tickfit {

byte_source::byte_source(std::string path) : path_(std::move(path)), archive_(archive_read_new(), archive_read_free) {
  constexpr std::size_t block_bytes = 65536;
  if (std::filesystem::is_directory(path_)) throw data_error(path_ + ": is a folder, not a file");
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_zstd, archive_read_support_filter_xz,
        archive_read_support_filter_bzip2, archive_read_support_format_zip, archive_read_support_format_raw,
        archive_read_support_format_empty}) {
    support(archive_.get());
  }
  if (archive_read_open_filename(archive_.get(), path_ == standard_input ? nullptr : path_.c_str(), block_bytes) !=
      ARCHIVE_OK)
    fail();
  ended_ = !next_entry();
}

bool byte_source::next_entry() {
  for (archive_entry* entry = nullptr;;) {
    const int result = archive_read_next_header(archive_.get(), &entry);
    if (result == ARCHIVE_EOF) return false;
    if (result < ARCHIVE_WARN) fail();
    const char* const name = archive_entry_pathname(entry);
    const bool finder_metadata = name != nullptr && std::string_view{name}.starts_with("__MACOSX/");
    if (archive_entry_filetype(entry) != AE_IFDIR && !finder_metadata) return true;
  }
}

std::size_t byte_source::read(std::span<char> buffer) {
  if (ended_) return 0;
  const la_ssize_t count = archive_read_data(archive_.get(), buffer.data(), buffer.size());
  if (count < 0) fail();
  ended_ = count == 0;
  if (ended_ && next_entry())
    throw data_error(path_ + ": the zip holds more than one file; unpack it and name the ones to read");
  return static_cast<std::size_t>(count);
}

std::uint64_t byte_source::position() const noexcept {
  return static_cast<std::uint64_t>(archive_filter_bytes(archive_.get(), -1));
}

void byte_source::fail() const {
  const int code = archive_errno(archive_.get());
  const char* const message = archive_error_string(archive_.get());
  if (code > 0 && code != EILSEQ) throw data_error(path_ + ": " + std::generic_category().message(code));
  throw data_error(path_ + ": the file is damaged or cut short" +
                   (message != nullptr ? " (" + std::string(message) + ")" : ""));
}

}  // namespace tickfit
