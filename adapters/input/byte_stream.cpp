#include "adapters/input/byte_stream.hpp"

#include <algorithm>
#include <cerrno>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

namespace tickfit {
namespace {

[[noreturn]] void throw_errno(const std::string& doing = {}) {
  throw stream_error(doing + std::generic_category().message(errno));
}

int leave_open(std::FILE* /*file*/) {
  return 0;
}

class file_stream final : public byte_stream {
public:
  explicit file_stream(open_file& file) : file_(&file) {}

private:
  std::size_t produce(std::span<char> buffer) override { return file_->read(buffer); }

  open_file* file_;
};

}  // namespace

void throw_damaged(std::string_view detail) {
  throw stream_error("the file is damaged or cut short (" + std::string(detail) + ")");
}

std::size_t byte_stream::read(std::span<char> buffer) {
  std::size_t count = std::min(buffer.size(), filled_ - start_);
  std::ranges::copy(std::span{held_}.subspan(start_, count), buffer.begin());
  start_ += count;
  while (count < buffer.size() && !ended_) {
    const std::size_t more = produce(buffer.subspan(count));
    ended_ = more == 0;
    count += more;
  }
  return count;
}

std::string_view byte_stream::peek(std::size_t least) {
  constexpr std::size_t block_bytes = 32768;
  if (filled_ - start_ < least && !ended_) {
    std::shift_left(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(filled_),
                    static_cast<std::ptrdiff_t>(start_));
    filled_ -= start_;
    start_ = 0;
    held_.resize(std::max({held_.size(), least, block_bytes}));
    while (filled_ < least && !ended_) {
      const std::size_t more = produce(std::span{held_}.subspan(filled_));
      ended_ = more == 0;
      filled_ += more;
    }
  }
  return std::string_view{held_.data(), filled_}.substr(start_);
}

open_file::open_file(const std::string& path)
    : file_(path == "-" ? stdin : std::fopen(path.c_str(), "re"), path == "-" ? leave_open : std::fclose) {
  struct stat status{};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) throw_errno();
  if (S_ISDIR(status.st_mode)) throw stream_error("is a folder, not a file");
  if (!S_ISREG(status.st_mode)) return;
  origin_ = std::max<std::int64_t>(lseek(fileno(file_.get()), 0, SEEK_CUR), 0);
  size_ = status.st_size - origin_;
}

open_file::open_file(byte_stream& stream) : file_(std::tmpfile(), std::fclose), size_(0) {
  const std::string doing = "cannot keep the archive in a temporary file: ";
  if (!file_) throw_errno(doing);
  for (std::string_view bytes = stream.peek(1); !bytes.empty(); bytes = stream.peek(1)) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) throw_errno(doing);
    stream.skip(bytes.size());
    size_ += std::ssize(bytes);
  }
  if (std::fflush(file_.get()) != 0) throw_errno(doing);
}

std::int64_t open_file::seek(std::int64_t offset, int whence) noexcept {
  std::int64_t place = whence == SEEK_END ? size_ : 0;
  if (whence == SEEK_CUR) place = position_;
  // A damaged archive may ask for any place.
  if (offset < -place || offset > size_ - place) return -1;
  position_ = place + offset;
  return position_;
}

std::size_t open_file::read(std::span<char> buffer) {
  const int descriptor = fileno(file_.get());
  for (;;) {
    const ssize_t count = can_seek() ? pread(descriptor, buffer.data(), buffer.size(), origin_ + position_)
                                     : ::read(descriptor, buffer.data(), buffer.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw_errno();
    position_ += count;
    return static_cast<std::size_t>(count);
  }
}

std::unique_ptr<byte_stream> open_file::stream() {
  return std::make_unique<file_stream>(*this);
}

}  // namespace tickfit
