#include "adapters/input/line_reader.hpp"

#include "adapters/input/row_splitter.hpp"
#include "adapters/text/errors.hpp"

#include <cerrno>
#include <fmt/core.h>
#include <iconv.h>

namespace tickfit {
namespace {

constexpr std::size_t block_bytes = 65536;
/// UTF-16 grows by at most half as UTF-8.
constexpr std::size_t room_for_block = 2 * block_bytes;

}  // namespace

line_reader::line_reader(std::string path) : source_(std::move(path)), from_utf16_(nullptr, iconv_close) {
  append_block();
  const std::string_view first{buffer_.data(), filled_};
  if (first.starts_with("\xff\xfe") || first.starts_with("\xfe\xff")) {
    from_utf16_.reset(iconv_open("UTF-8", "UTF-16"));
    undecoded_.assign(first.begin(), first.end());
    filled_ = 0;
    append_block();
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
  while (append_block()) {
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
  return &buffer_[filled_++];
}

bool line_reader::append_block() {
  buffer_.resize(std::max(buffer_.size(), filled_ + room_for_block + record_padding + 1));
  if (!from_utf16_) {
    const std::size_t count = source_.read({&buffer_[filled_], block_bytes});
    filled_ += count;
    return count > 0;
  }
  const std::size_t held = undecoded_.size();
  undecoded_.resize(block_bytes);
  std::size_t in_left = held + (held < block_bytes ? source_.read(std::span{undecoded_}.subspan(held)) : 0);
  char* in = undecoded_.data();
  char* out = &buffer_[filled_];
  std::size_t out_left = room_for_block;
  const bool failed = iconv(from_utf16_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX;
  const bool progressed = in != undecoded_.data();
  if (failed && (errno != EINVAL || !progressed)) throw data_error(source_.path() + ": the text is not valid UTF-16");
  undecoded_ = std::vector<char>(in, in + in_left);
  filled_ += room_for_block - out_left;
  return progressed;
}

}  // namespace tickfit
