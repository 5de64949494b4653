#include "adapters/journal/block_reader.hpp"

#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <algorithm>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tickfit {

block_reader::block_reader(std::filesystem::path folder, block_place from, block_place until, fault_handler on_fault)
    : folder_(std::move(folder)),
      segments_(from.segment == until.segment ? std::vector{from.segment} : list_segments(folder_)), next_(from),
      until_(until), on_fault_(std::move(on_fault)) {
  std::erase_if(segments_, [&](std::uint64_t each) { return each < from.segment || each > until.segment; });
  std::ranges::reverse(segments_);
}

std::optional<located_block> block_reader::next() {
  for (; !segments_.empty(); segments_.pop_back()) {
    next_ = std::max(next_, {segments_.back(), 0});
    if (!open(next_.segment)) continue;
    if (auto block = next_in_segment()) return block;
  }
  return std::nullopt;
}

std::optional<located_block> block_reader::next_in_segment() {
  while (next_ < until_ && next_.offset < file_size_) {
    const block_place place = next_;
    const std::optional<block_header> header = read_header(read(place.offset, sizeof(block_header)));
    if (header && (header->version < block_header::first_version || header->version > block_header::current_version)) {
      throw data_error(fmt::format("{}: is of a later format; read it with the tickfit that wrote it",
                                   printable(segment_path(folder_, place.segment).string())));
    }
    next_.offset += sizeof(block_header) + (header ? header->frame_size : 0);
    if (next_.offset > file_size_) {
      report(place, "an unfinished last block");
    } else if (header) {
      return located_block{place, *header};
    } else {
      next_.offset = find_header(place.offset + 1);
      report(place, fmt::format("{} damaged bytes", with_commas(next_.offset - place.offset)));
    }
  }
  return std::nullopt;
}

bool block_reader::load(const located_block& block, journal_record& record) {
  if (!open(block.place.segment)) return false;
  if (decoder_.decode(block.header, read(block.place.offset + sizeof(block_header), block.header.frame_size), record))
    return true;
  report(block.place, fmt::format("a damaged block with {} ticks", with_commas(block.header.ticks)));
  return false;
}

bool block_reader::open(std::uint64_t segment) {
  if (file_ && open_segment_ == segment) return true;
  const std::filesystem::path path = segment_path(folder_, segment);
  const int file = file_.emplace(path, O_RDONLY | O_NONBLOCK).number();
  struct stat facts{};
  if (file < 0 || fstat(file, &facts) != 0) {
    if (errno != ENOENT) throw_file_error(path);
    file_.reset();
    return false;
  }
  open_segment_ = segment;
  file_size_ = static_cast<std::uint64_t>(facts.st_size);
  return true;
}

std::string_view block_reader::read(std::uint64_t offset, std::size_t most) {
  bytes_.resize(std::max(bytes_.size(), most));
  const ssize_t got = pread(file_ ? file_->number() : -1, bytes_.data(), most, static_cast<off_t>(offset));
  if (got < 0) throw_file_error(segment_path(folder_, open_segment_));
  return {bytes_.data(), static_cast<std::size_t>(got)};
}

/// The file's size if there is none from `offset` on.
std::uint64_t block_reader::find_header(std::uint64_t offset) {
  constexpr std::size_t stride = 65536;
  for (; offset < file_size_; offset += stride) {
    const std::string_view bytes = read(offset, stride + sizeof(block_header));
    for (std::size_t at = 0; (at = bytes.find(block_header::magic, at)) < stride; ++at) {
      if (read_header(bytes.substr(at))) return offset + at;
    }
  }
  return file_size_;
}

void block_reader::report(block_place place, std::string_view fault) const {
  if (!on_fault_) return;
  on_fault_(fmt::format("{}, byte {}: {}, skipped", printable(segment_path(folder_, place.segment).string()),
                        place.offset, fault));
}

}  // namespace tickfit
