#include "adapters/input/line_reader.hpp"

#include "adapters/input/row_splitter.hpp"
#include "adapters/text/errors.hpp"

#include <cerrno>
#include <fmt/core.h>
#include <iconv.h>

namespace tickfit {
namespace {

constexpr std::size_t chunk_bytes = 65536;

}  // namespace

line_reader::line_reader(std::string path) : source_(std::move(path)), from_utf16_(nullptr, iconv_close) {
  append_chunk();
  const std::string_view first{buffer_.data(), filled_};
  if (first.starts_with("\xff\xfe") || first.starts_with("\xfe\xff")) {
    from_utf16_.reset(iconv_open("UTF-8", "UTF-16"));
    undecoded_.assign(first.begin(), first.end());
    filled_ = 0;
    append_chunk();
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (std::string_view{buffer_.data(), filled_}.starts_with(byte_order_mark)) {
    buffer_.erase(buffer_.begin(), buffer_.begin() + byte_order_mark.size());
    filled_ -= byte_order_mark.size();
  }
  const std::string_view text{buffer_.data(), filled_};
  if (text.find('\n') == std::string_view::npos && text.find('\r') != std::string_view::npos) line_end_ = '\r';
}

void line_reader::rewind() noexcept {
  start_ = 0;
  line_number_ = 0;
  remembering_ = false;
}

const char* line_reader::refill() {
  if (!remembering_) {
    std::memmove(buffer_.data(), &buffer_[start_], filled_ - start_);
    filled_ -= start_;
    start_ = 0;
  }
  while (append_chunk()) {
    const char* const end = find_line_end();
    const std::size_t length = end != nullptr ? static_cast<std::size_t>(end - &buffer_[start_]) : filled_ - start_;
    if (length > max_line_bytes) {
      throw data_error(fmt::format("{}:{}: the line is longer than the limit of {} MiB", source_.path(),
                                   line_number_ + 1, max_line_bytes >> 20U));
    }
    if (end != nullptr) return end;
  }
  if (start_ == filled_) return nullptr;
  buffer_[filled_] = line_end_;
  ++filled_;
  return &buffer_[filled_ - 1];
}

bool line_reader::append_chunk() {
  buffer_.resize(std::max(buffer_.size(), filled_ + room_for_chunk()));
  std::size_t size = 0;
  if (ahead_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    size = read_chunk(&buffer_[filled_]);
  } else {
    size = ahead_.front()->size;
    std::memcpy(&buffer_[filled_], ahead_.front()->bytes.data(), size);
    ahead_.pop_front();
  }
  filled_ += size;
  end_offset_ += size;
  return size > 0;
}

std::shared_ptr<const text_chunk> line_reader::read_ahead() {
  if (failure_ || source_.ended()) return nullptr;
  const auto chunk = std::make_shared<text_chunk>();
  chunk->offset = ahead_.empty() ? end_offset_ : ahead_.back()->offset + ahead_.back()->size;
  chunk->bytes.resize(room_for_chunk());
  try {
    chunk->size = read_chunk(chunk->bytes.data());
  } catch (const data_error&) {
    failure_ = std::current_exception();
  }
  if (chunk->size == 0) return nullptr;
  ahead_.push_back(chunk);
  return chunk;
}

std::size_t line_reader::room_for_chunk() const noexcept {
  // UTF-16 grows by at most half as UTF-8, and the last line may need an end.
  return (from_utf16_ ? 2 * chunk_bytes : chunk_bytes) + 1 + record_padding;
}

std::size_t line_reader::read_chunk(char* out) {
  if (!from_utf16_) return source_.read({out, chunk_bytes});
  const std::size_t held = undecoded_.size();
  undecoded_.resize(chunk_bytes);
  std::size_t in_left = held;
  if (held < chunk_bytes) in_left += source_.read(std::span{undecoded_}.subspan(held));
  char* in = undecoded_.data();
  std::size_t out_left = room_for_chunk();
  const bool failed = iconv(from_utf16_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX;
  const bool progressed = in != undecoded_.data();
  if (failed && (errno != EINVAL || !progressed)) throw data_error(source_.path() + ": the text is not valid UTF-16");
  undecoded_ = std::vector<char>(in, in + in_left);
  return room_for_chunk() - out_left;
}

}  // namespace tickfit
