#include "adapters/journal/segment_writer.hpp"

#include "adapters/journal/block_reader.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/strings.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tickfit {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t largest_segment = std::uint64_t{64} << 20U;
constexpr std::uint64_t least_segments = 16;

fs::path made(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw data_error(fmt::format("cannot make {}: {}", printable(folder.string()), error.message()));
  return folder;
}

/// What the block after the segment's last would have; empty if it has no whole block.
std::optional<std::uint64_t> serial_after(const fs::path& folder, std::uint64_t segment) {
  std::optional<std::uint64_t> serial;
  block_reader blocks(folder, {segment, 0}, {segment, UINT64_MAX});
  while (const auto block = blocks.next())
    serial = block->header.serial + std::uint64_t{block->header.what != block_kind::head};
  return serial;
}

bool is_deleted(const descriptor& file) {
  struct stat facts{};
  return fstat(file.number(), &facts) == 0 && facts.st_nlink == 0;
}

}  // namespace

segment_writer::segment_writer(const fs::path& folder, std::uint64_t limit_bytes, log note)
    : folder_(folder), lock_(made(folder), O_RDONLY | O_DIRECTORY), limit_bytes_(limit_bytes),
      segment_bytes_(std::min(largest_segment, limit_bytes / least_segments)), note_(std::move(note)) {
  if (lock_.number() < 0 || faccessat(AT_FDCWD, folder.c_str(), W_OK, AT_EACCESS) != 0) throw_file_error(folder);
  if (flock(lock_.number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw_file_error(folder);
    throw data_error(printable(folder.string()) + ": another daemon is writing this journal");
  }
  for (const std::uint64_t number : list_segments(folder))
    segments_.push_back({number, fs::file_size(segment_path(folder, number))});
  std::optional<std::uint64_t> serial;
  for (auto last = segments_.rbegin(); !serial && last != segments_.rend(); ++last)
    serial = serial_after(folder, last->number);
  next_serial_ = serial.value_or(0);
}

std::size_t segment_writer::write(const journal_record& record, std::uint64_t skipped) {
  const std::uint64_t serial = next_serial_ + skipped;
  next_serial_ = serial + 1;
  const bool sets = record.what == event::kind::settings || record.what == event::kind::restart;
  if (sets) head_.packed_settings = record.packed_settings;
  // Until this block is safely written, the last settings may not be in the journal.
  bool needs_head = std::exchange(needs_head_, true);
  if (!file_ || segments_.back().size >= segment_bytes_ || is_deleted(*file_)) {
    begin_segment();
    needs_head = true;
  }
  pending_.clear();
  if (needs_head && !sets) encoder_.append(pending_, head_, serial);
  encoder_.append(pending_, record, serial);
  append_pending();
  needs_head_ = false;
  return pending_.size();
}

void segment_writer::begin_segment() {
  make_room();
  const std::uint64_t number = segments_.empty() ? 1 : segments_.back().number + 1;
  const fs::path path = segment_path(folder_, number);
  auto file = std::make_shared<descriptor>(path, O_WRONLY | O_CREAT | O_EXCL);
  if (file->number() < 0) throw_file_error(path);
  file_ = std::move(file);
  segments_.push_back({number, 0});
}

void segment_writer::make_room() {
  std::uint64_t total = segment_bytes_;
  for (const segment& each : segments_) total += each.size;
  for (; total > limit_bytes_ && segments_.size() > 1; segments_.pop_front()) {
    const fs::path path = segment_path(folder_, segments_.front().number);
    if (unlink(path.c_str()) != 0 && errno != ENOENT) throw_file_error(path);
    total -= segments_.front().size;
    note_(printable(path.string()) + " is deleted, to keep within --journal-limit");
  }
}

void segment_writer::append_pending() {
  segment& last = segments_.back();
  for (std::size_t done = 0; done < pending_.size();) {
    const ssize_t wrote =
        pwrite(file_->number(), &pending_[done], pending_.size() - done, static_cast<off_t>(last.size + done));
    if (wrote < 0) {
      const int cause = errno;
      if (ftruncate(file_->number(), static_cast<off_t>(last.size)) != 0) file_.reset();  // leaves a torn tail
      errno = cause;
      throw_file_error(segment_path(folder_, last.number));
    }
    done += static_cast<std::size_t>(wrote);
  }
  last.size += pending_.size();
}

}  // namespace tickfit
