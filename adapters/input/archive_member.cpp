#include "adapters/input/archive_member.hpp"

#include "adapters/input/decompression.hpp"
#include "adapters/input/foreign_formats.hpp"
#include "adapters/text/strings.hpp"
#include "tickfit/core/glob.hpp"

#include <algorithm>
#include <archive.h>
#include <archive_entry.h>
#include <array>
#include <fmt/format.h>
#include <optional>

namespace tickfit {
namespace {

constexpr std::size_t tar_block = 512;
constexpr std::size_t most_members = 100'000;

/// One pass over the files of an archive.
class archive_pass {
public:
  archive_pass(open_file& file, archive_kind kind) : file_(&file), archive_(archive_read_new(), archive_read_free) {
    file.seek(0, SEEK_SET);
    if (kind == archive_kind::tar) {
      tar_ = decompressed(file.stream());
      archive_read_support_format_tar(archive_.get());
    } else {
      // Only the directory at its end shows that a zip is whole.
      archive_read_support_format_zip_seekable(archive_.get());
      archive_read_set_seek_callback(archive_.get(), seek_for_library);
    }
    if (archive_read_open(archive_.get(), this, nullptr, read_for_library, nullptr) != ARCHIVE_OK) fail();
  }
  archive_pass(const archive_pass&) = delete;
  archive_pass& operator=(const archive_pass&) = delete;

  /// Moves to the next file and gives its name; empty at the end.
  std::optional<std::string> next() {
    for (archive_entry* entry = nullptr;;) {
      const int result = archive_read_next_header(archive_.get(), &entry);
      if (result == ARCHIVE_EOF) break;
      // A name that the locale cannot spell gives a warning.
      if (result != ARCHIVE_OK && result != ARCHIVE_WARN) fail();
      if (archive_entry_filetype(entry) == AE_IFDIR) continue;
      if (archive_entry_is_encrypted(entry) != 0) throw stream_error("the zip is encrypted; unpack it");
      const char* const name = archive_entry_pathname(entry);
      return name != nullptr ? name : "?";
    }
    if (tar_) check_end_of_tar();
    return std::nullopt;
  }

  std::size_t read(std::span<char> buffer) {
    const la_ssize_t count = archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (count < 0) fail();
    return static_cast<std::size_t>(count);
  }

  /// Reads the present file for the sake of its checksum.
  void check_file() {
    const void* block = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    int result = ARCHIVE_OK;
    while (result == ARCHIVE_OK) result = archive_read_data_block(archive_.get(), &block, &size, &offset);
    if (result != ARCHIVE_EOF) fail();
  }

private:
  static la_ssize_t read_for_library(archive* /*reader*/, void* self, const void** block) noexcept {
    archive_pass& pass = *static_cast<archive_pass*>(self);
    try {
      *block = pass.block_.data();
      return static_cast<la_ssize_t>(pass.read_block());
    } catch (...) {
      pass.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_int64_t seek_for_library(archive* /*reader*/, void* self, la_int64_t offset, int whence) noexcept {
    const std::int64_t place = static_cast<archive_pass*>(self)->file_->seek(offset, whence);
    return place < 0 ? ARCHIVE_FATAL : place;
  }

  std::size_t read_block() {
    if (!tar_) return file_->read(block_);
    const std::size_t count = tar_->read(block_);
    const std::size_t last = std::string_view{block_.data(), count}.find_last_not_of('\0');
    if (last != std::string_view::npos) tar_content_end_ = tar_bytes_ + last + 1;
    tar_bytes_ += count;
    return count;
  }

  /// The library takes any end at a block's edge, and stops before the checksum of the compression.
  void check_end_of_tar() {
    const auto end = static_cast<std::size_t>(archive_read_header_position(archive_.get()));
    while (read_block() > 0) {
    }
    if (tar_bytes_ < end + tar_block) throw_damaged("the tar has no end mark");
    if (tar_content_end_ > end) throw_damaged("other bytes follow the tar's end mark");
  }

  [[noreturn]] void fail() const {
    if (failure_) std::rethrow_exception(failure_);
    const char* const reported = archive_error_string(archive_.get());
    const std::string_view message = reported != nullptr ? reported : "no cause is known";
    if (message.starts_with("Unsupported")) throw stream_error(printable(message) + "; unpack it");
    throw_damaged(printable(message.substr(0, message.find('\n'))));
  }

  open_file* file_;
  std::unique_ptr<byte_stream> tar_;  // null for a zip
  std::size_t tar_bytes_ = 0;
  std::size_t tar_content_end_ = 0;  // after its last byte that is not zero
  std::array<char, 65536> block_{};
  std::exception_ptr failure_;  // which cannot pass through the library
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

class member_stream final : public byte_stream {
public:
  member_stream(open_file& file, archive_kind kind, std::size_t place) : pass_(file, kind) {
    for (std::size_t at = 0; pass_.next() && at < place; ++at) pass_.check_file();
  }

private:
  std::size_t produce(std::span<char> buffer) override {
    const std::size_t count = pass_.read(buffer);
    while (count == 0 && pass_.next()) pass_.check_file();
    return count;
  }

  archive_pass pass_;
};

bool member_matches(std::string_view name, std::initializer_list<std::string_view> patterns) {
  const std::string last_part = lower_case(name.substr(name.rfind('/') + 1));
  return std::ranges::any_of(patterns, [&](std::string_view pattern) { return glob_matches(pattern, last_part); });
}

bool is_desktop_litter(std::string_view name) {
  return name.starts_with("__MACOSX/") || member_matches(name, {"._*", ".ds_store", "thumbs.db"});
}

bool is_table_member(std::string_view name) {
  return member_matches(name, {"*.csv", "*.csv.*", "*.tsv", "*.psv", "*.jsonl", "*.ndjson"});
}

/// Text is data unless a table stands beside it.
bool is_note_member(std::string_view name, bool beside_table) {
  if (member_matches(
          name, {"*.md", "*.pdf", "*.htm", "*.html", "*.md5", "*.sha1", "*.sha256", "*.sha512", "*.sig", "*.checksum"}))
    return true;
  if (is_table_member(name)) return false;
  return member_matches(name, {"readme*", "licen?e*", "copying*", "checksum*", "md5sum*", "sha*sums*", "manifest*",
                               "metadata.json", "condition.json", "symbology.json"}) ||
         (beside_table && member_matches(name, {"*.txt"}));
}

std::vector<std::string> list_members(open_file& file, archive_kind kind) {
  std::vector<std::string> names;
  constexpr std::int64_t empty_zip_bytes = 22;  // which the library does not recognise
  if (kind == archive_kind::zip && file.seek(0, SEEK_END) == empty_zip_bytes) return names;
  const auto pass = std::make_unique<archive_pass>(file, kind);
  while (const std::optional<std::string> name = pass->next()) {
    if (names.size() == most_members)
      throw stream_error(fmt::format("holds more than {} files; unpack it", with_commas(most_members)));
    refuse_foreign_member(*name);
    names.push_back(printable(*name));
  }
  return names;
}

[[noreturn]] void refuse_several(std::vector<std::string> names) {
  constexpr std::size_t most_named = 8;
  const std::size_t count = names.size();
  if (count > most_named) {
    names.resize(most_named);
    names.emplace_back("...");
  }
  throw stream_error(fmt::format("holds {} data files ({}); unpack it and name the ones to read", with_commas(count),
                                 fmt::join(names, ", ")));
}

}  // namespace

archive_kind archive_kind_of(byte_stream& stream) {
  constexpr std::size_t tar_magic_at = 257;
  const std::string_view head = stream.peek(tar_block).substr(0, tar_block);
  if (head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06")) return archive_kind::zip;
  // The oldest tars have no magic, so a checksum's field, which ends in NUL and a space, is taken for one too.
  constexpr std::size_t checksum_end_at = 154;
  if (head.size() <= tar_magic_at || head.find('\0') == std::string_view::npos) return archive_kind::none;
  const bool old_tar = head[tar_magic_at] == '\0' && head[checksum_end_at] == '\0' &&
                       head[checksum_end_at + 1] == ' ' &&
                       std::ranges::all_of(head.substr(checksum_end_at - 4, 4), is_digit);
  return old_tar || head.substr(tar_magic_at).starts_with("ustar") ? archive_kind::tar : archive_kind::none;
}

std::unique_ptr<byte_stream> open_data_member(open_file& file, archive_kind kind, std::vector<std::string>& unused) {
  const std::vector<std::string> names = list_members(file, kind);
  const bool has_table = std::ranges::any_of(
      names, [](const std::string& name) { return is_table_member(name) && !is_desktop_litter(name); });
  std::vector<std::string> data;
  std::size_t place = 0;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (is_desktop_litter(names[at])) continue;
    const bool note = names.size() > 1 && is_note_member(names[at], has_table);
    (note ? unused : data).push_back(names[at]);
    if (!note) place = at;
  }
  if (data.empty()) throw stream_error("the archive holds no data file");
  if (data.size() > 1) refuse_several(std::move(data));
  return std::make_unique<member_stream>(file, kind, place);
}

}  // namespace tickfit
