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

bool is_at(const descriptor& file, const fs::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.number(), &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
         opened.st_ino == named.st_ino;
}

}  // namespace

std::int64_t segment_writer::write_to_disk(int file, std::string_view bytes, std::uint64_t offset) noexcept {
  return pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
}

segment_writer::segment_writer(const fs::path& folder, std::uint64_t limit_bytes, log note, disk_write disk)
    : folder_(folder), limit_bytes_(limit_bytes),
      segment_bytes_(std::min(largest_segment, limit_bytes / least_segments)), note_(std::move(note)),
      disk_(std::move(disk)) {
  take_folder();
  std::optional<std::uint64_t> serial;
  for (auto last = segments_.rbegin(); !serial && last != segments_.rend(); ++last)
    serial = serial_after(folder, last->number);
  next_serial_ = serial.value_or(0);
}

void segment_writer::take_folder() {
  auto lock = std::make_shared<descriptor>(made(folder_), O_RDONLY | O_DIRECTORY);
  if (lock->number() < 0 || faccessat(AT_FDCWD, folder_.c_str(), W_OK, AT_EACCESS) != 0) throw_file_error(folder_);
  if (flock(lock->number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw_file_error(folder_);
    throw data_error(printable(folder_.string()) + ": another daemon is writing this journal");
  }
  segments_.clear();
  for (const std::uint64_t number : list_segments(folder_)) {
    std::error_code gone;
    const std::uint64_t size = fs::file_size(segment_path(folder_, number), gone);
    segments_.push_back({number, gone ? 0 : size});
    next_number_ = std::max(next_number_, number + 1);
  }
  lock_ = std::move(lock);
}

std::size_t segment_writer::write(const journal_record& record, std::uint64_t skipped) {
  while (!try_write(record, next_serial_ + skipped)) {
    const int cause = errno;
    if ((cause == ENOSPC || cause == EDQUOT) && free_space()) continue;
    errno = cause;
    throw_file_error(segment_path(folder_, file_ ? segments_.back().number : next_number_));
  }
  next_serial_ += skipped + 1;
  freed_in_vain_ = 0;
  refusals_ = 0;
  return pending_.size();
}

bool segment_writer::try_write(const journal_record& record, std::uint64_t serial) {
  const bool sets = record.has_settings();
  if (sets) head_.packed_settings = record.packed_settings;
  // Until this block is safely written, the last settings may not be in the journal.
  bool needs_head = std::exchange(needs_head_, true);
  if (!file_ || segments_.back().size >= segment_bytes_ || is_deleted(*file_)) {
    if (!begin_segment()) return false;
    needs_head = true;
  }
  pending_.clear();
  if (needs_head && !sets) encoder_.append(pending_, head_, serial);
  encoder_.append(pending_, record, serial);
  needs_head_ = !append_pending();
  return !needs_head_;
}

bool segment_writer::begin_segment() {
  file_.reset();
  if (!is_at(*lock_, folder_)) {
    take_folder();
    note_(printable(folder_.string()) + " had gone, and is made again");
  }
  for (std::uint64_t total = total_bytes(); total + segment_bytes_ > limit_bytes_ && segments_.size() > 1;) {
    total -= segments_.front().size;
    delete_oldest("to keep within --journal-limit");
  }
  descriptor file(segment_path(folder_, next_number_), O_WRONLY | O_CREAT | O_EXCL);
  if (file.number() < 0) {
    next_number_ += std::uint64_t{errno == EEXIST};
    return false;
  }
  file_ = std::make_shared<descriptor>(std::move(file));
  segments_.push_back({next_number_, 0});
  ++next_number_;
  return true;
}

/// If deleting does not help, as when another program takes the room, it must not eat the whole journal at once.
bool segment_writer::free_space() {
  constexpr std::uint64_t ample_bytes = std::uint64_t{64} << 10U;
  constexpr std::uint64_t refusals_between_tries = 600;
  ++refusals_;
  if (refusals_ % refusals_between_tries == 0) freed_in_vain_ = 0;
  if (segments_.empty() || freed_in_vain_ >= pending_.size() + ample_bytes) return false;
  if (segments_.size() == 1 && segments_.front().size < ample_bytes) return false;
  // The disk is the real limit, and smaller segments lose less at a time.
  segment_bytes_ = std::min(segment_bytes_, std::max(ample_bytes, total_bytes() / least_segments));
  if (segments_.size() == 1) file_.reset();
  freed_in_vain_ += segments_.front().size;
  delete_oldest("to make room on a full disk");
  return true;
}

void segment_writer::delete_oldest(std::string_view why) {
  const fs::path path = segment_path(folder_, segments_.front().number);
  if (unlink(path.c_str()) != 0 && errno != ENOENT) throw_file_error(path);
  segments_.pop_front();
  note_(fmt::format("{} is deleted, {}", printable(path.string()), why));
}

std::uint64_t segment_writer::total_bytes() const noexcept {
  std::uint64_t total = 0;
  for (const segment& each : segments_) total += each.size;
  return total;
}

bool segment_writer::append_pending() {
  segment& last = segments_.back();
  for (std::size_t done = 0; done < pending_.size();) {
    const std::int64_t wrote = disk_(file_->number(), std::string_view{pending_}.substr(done), last.size + done);
    if (wrote < 0) {
      const int cause = errno;
      if (ftruncate(file_->number(), static_cast<off_t>(last.size)) != 0) file_.reset();  // leaves a torn tail
      errno = cause;
      return false;
    }
    done += static_cast<std::size_t>(wrote);
  }
  last.size += pending_.size();
  return true;
}

}  // namespace tickfit
