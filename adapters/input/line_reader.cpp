#include "adapters/input/line_reader.hpp"

#include "adapters/input/row_splitter.hpp"
#include "adapters/text/errors.hpp"
#include "adapters/text/secret_text.hpp"

#include <cerrno>
#include <fmt/core.h>
#include <iconv.h>

namespace tickfit {
namespace {

constexpr std::size_t chunk_bytes = 65536;

}  // namespace

line_reader::line_reader(std::string path, json_lines json)
    : source_(std::move(path)), from_utf16_(nullptr, iconv_close) {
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
  if (holds_secret_key({buffer_.data(), filled_}))
    throw data_error(fmt::format("{}: {}", source_.path(), secret_refusal));
  if (json == json_lines::by_record) unfold_if_document();
  if (unfolder_) return;
  const std::string_view text{buffer_.data(), filled_};
  if (text.find('\n') == std::string_view::npos && text.find('\r') != std::string_view::npos) line_end_ = '\r';
}

void line_reader::unfold_if_document() {
  std::optional<bool> document = is_json_document({buffer_.data(), filled_}, false);
  while (!document) {
    // Doubling keeps the search of a long first line linear.
    bool more = true;
    for (const std::size_t wanted = 2 * filled_; more && filled_ < wanted;) more = append_chunk();
    document = is_json_document({buffer_.data(), filled_}, !more || filled_ > max_line_bytes);
  }
  if (!*document) return;
  json_unfolder& unfolder = unfolder_.emplace(source_.path());
  const std::string folded(buffer_.data(), filled_);
  filled_ = 0;
  for (std::size_t at = 0; at < folded.size(); at += chunk_bytes) {
    const std::string_view lines = unfolder.unfold(std::string_view{folded}.substr(at, chunk_bytes));
    buffer_.resize(filled_ + room_for_chunk());
    filled_ += lines.copy(&buffer_[filled_], lines.size());
  }
  end_offset_ = filled_;
}

void line_reader::extend_row(std::string_view& row) {
  const std::size_t first_size = row.size();
  const auto row_start = static_cast<std::size_t>(row.data() - buffer_.data());
  const std::size_t with_end = start_ - row_start;
  start_ = row_start;
  if (filled_ - start_ <= max_broken_row_bytes) drop_given_lines();
  bool more = true;
  while (more && filled_ - start_ <= max_broken_row_bytes) more = append_chunk();
  const std::string_view text{&buffer_[start_], std::min(filled_ - start_, max_broken_row_bytes)};
  row = {text.data(), first_size};
  const std::size_t breaks = breaks_in_row(text, line_end_, !more);
  if (breaks == 0) {
    start_ += with_end;
    return;
  }
  std::size_t end = with_end - 1;
  for (std::size_t line = 0; line < breaks; ++line) end = std::min(text.find(line_end_, end + 1), text.size());
  row = text.substr(0, end);
  while (row.ends_with('\r')) row.remove_suffix(1);
  start_ += std::min(end + 1, text.size());
  line_number_ += breaks;
}

void line_reader::rewind() noexcept {
  start_ = 0;
  line_number_ = 0;
  remembering_ = false;
}

void line_reader::drop_given_lines() noexcept {
  if (remembering_) return;
  std::memmove(buffer_.data(), &buffer_[start_], filled_ - start_);
  filled_ -= start_;
  start_ = 0;
}

const char* line_reader::refill() {
  drop_given_lines();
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
  // UTF-16 grows by at most half as UTF-8, and so does JSON as lines. The last line may need an end.
  return (from_utf16_ || unfolder_ ? 2 * chunk_bytes : chunk_bytes) + 1 + record_padding;
}

std::size_t line_reader::read_chunk(char* out) {
  if (!unfolder_) return read_utf8(out);
  while (const std::size_t size = read_utf8(out)) {
    const std::string_view lines = unfolder_->unfold({out, size});
    if (!lines.empty()) return lines.copy(out, lines.size());
  }
  unfolder_->finish();
  return 0;
}

std::size_t line_reader::read_utf8(char* out) {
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
